#include "validators/table/workbook_parts.h"

#include "common/base/utf8.h"

bool workbook_parse(const struct workbook *workbook, const struct zip_entry *part,
                    const struct xml_handlers *handlers, void *context, struct error *err)
{
    AUTO_XML struct xml_reader *reader = NULL;

    return xml_open(handlers, context, workbook->limits->nesting, &reader, err) &&
           zip_extract(part, xml_feed, reader, err) && xml_finish(reader, err);
}

static bool take_escape(struct slice *text, uint32_t *code)
{
    char hex[5] = "";

    if (text->len < 7 || !slice_starts_with(*text, SLICE("_x")) || text->ptr[6] != '_')
        return false;
    memcpy(hex, text->ptr + 2, 4);
    *code = (uint32_t)strtoul(hex, NULL, 16);
    if (strspn(hex, "0123456789ABCDEFabcdef") < 4 || !*code || (*code >= 0xD800 && *code < 0xE000))
        return false;
    *text = slice_skip(*text, 7);
    return true;
}

void workbook_unescape(struct slice text, struct buffer *out)
{
    for (size_t at; text.len && (at = slice_find(text, SLICE("_x"))) != SLICE_NOWHERE;) {
        uint32_t code;

        buffer_add(out, slice_head(text, at));
        text = slice_skip(text, at);
        if (!take_escape(&text, &code)) {
            code = '_';
            text = slice_skip(text, 1);
        }
        utf8_add(out, code);
    }
    buffer_add(out, text);
}
