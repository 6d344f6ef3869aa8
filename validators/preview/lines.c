/* Text, a page of lines at a time. A long line is wrapped, so no part of a file is out of reach. */
#include "common/base/utf8.h"
#include "common/wire/pack.h"
#include "common/wire/text.h"
#include "validators/preview/operations.h"

struct lines {
    int64_t offset, total;
    bool skips_blanks;
    json_t *shown; /* NULL once memory has run out */
};

static struct lines lines_begin(const struct request *request)
{
    return (struct lines){.offset = json_get_int(request->args, "offset"), .shown = json_array()};
}

static bool lines_end(struct lines *lines, struct reply *reply)
{
    reply_data(reply, "lines", lines->shown);
    reply_data(reply, "total", json_integer(lines->total));
    return true;
}

/* Pieces that may be two cells are shown as two. */
static void add_apart(struct buffer *out, struct slice text)
{
    for (size_t seam; (seam = slice_find(text, SLICE(TEXT_SEAM))) != SLICE_NOWHERE;) {
        utf8_add_visible(out, slice_head(text, seam));
        buffer_add_text(out, seam && text.ptr[seam - 1] == ' ' ? "" : " ");
        text = slice_skip(text, seam + strlen(TEXT_SEAM));
    }
    utf8_add_visible(out, text);
}

static json_t *spell(struct slice line)
{
    AUTO_BUFFER struct buffer text = buffer_new((size_t)8 * PREVIEW_TEXT_BYTES);
    struct slice part;

    for (bool more = true; more;) {
        more = slice_split(&line, '\t', &part);
        add_apart(&text, part);
        buffer_add_text(&text, more ? "    " : "");
    }
    return text.failed ? NULL : json_string(buffer_text(&text));
}

/* At most PREVIEW_TEXT_BYTES, cut between characters. */
static struct slice take_piece(struct slice *line)
{
    enum { MAX_CONTINUATIONS = 3 };
    size_t len = PREVIEW_TEXT_BYTES;

    while (len < line->len && len > PREVIEW_TEXT_BYTES - MAX_CONTINUATIONS &&
           (line->ptr[len] & 0xC0) == 0x80)
        len--;
    struct slice piece = slice_head(*line, len);

    *line = slice_skip(*line, len);
    return piece;
}

static void add_line(struct lines *lines, struct slice line)
{
    do {
        struct slice piece = take_piece(&line);
        int64_t position = lines->total++ - lines->offset;

        if (position >= 0 && position < PREVIEW_PAGE_LINES &&
            json_array_append_new(lines->shown, spell(piece)) != 0)
            json_release(&lines->shown);
    } while (line.len);
}

static void add_text(struct lines *lines, struct slice text)
{
    for (struct slice line; text.len;) {
        slice_split(&text, '\n', &line);
        slice_strip_suffix(&line, SLICE("\r"));
        if (!lines->skips_blanks || slice_trim(line).len)
            add_line(lines, line);
    }
}

bool preview_text(void *state, const struct request *request, struct reply *reply,
                  struct error *err)
{
    AUTO_BUFFER struct buffer storage = {0};
    struct slice text;

    (void)state;
    if (!previewed_text(request, reply, &storage, &text, err))
        return false;
    struct lines lines = lines_begin(request);

    add_text(&lines, text);
    return lines_end(&lines, reply);
}

/* Each entry is one file or archive member, and gets its name as a heading. */
static void add_pack(struct lines *lines, struct slice pack)
{
    AUTO_BUFFER struct buffer heading = buffer_new(2 * (size_t)PACK_MAX_NAME);
    struct pack_entry entry;

    while (pack_next(&pack, &entry)) {
        if (slice_trim(entry.bytes).len == 0)
            continue;
        buffer_clear(&heading);
        buffer_printf(&heading, "\u2500\u2500 %.*s \u2500\u2500", SLICE_ARGS(entry.name));
        add_line(lines, buffer_slice(&heading));
        add_text(lines, entry.bytes);
    }
}

bool preview_extracted(void *state, const struct request *request, struct reply *reply,
                       struct error *err)
{
    struct slice text, pdf_text;

    (void)state;
    if (!request_pack(request, "text", &text, err) ||
        !request_pack(request, "pdf-text", &pdf_text, err))
        return false;
    struct lines lines = lines_begin(request);

    reply_check(reply, CHECK_PREVIEW, PREVIEW_VERSION);
    lines.skips_blanks = true; /* markup leaves many behind */
    add_pack(&lines, pdf_text);
    add_pack(&lines, text);
    return lines_end(&lines, reply);
}
