/* Templates. The input is a value on one line, then a template. No value adds markup. */
#include "common/template/template.h"

#include "common/base/utf8.h"
#include "tests/fuzz/support/fuzz.h"

static bool has_markup(struct slice text)
{
    for (size_t i = 0; i < text.len; i++)
        if (text.ptr[i] && strchr("<>\"'", text.ptr[i]))
            return true;
    return false;
}

static void render(struct slice source, struct slice value, bool is_plain)
{
    const struct embedded_file files[] = {{"page", source}, {"part", SLICE("{{a}}{{%a}}")}, {0}};
    AUTO_TEMPLATES struct templates templates = {0};
    AUTO_BUFFER struct buffer out = buffer_new(64 * KIB);
    AUTO_JSON json_t *text = json_stringn((const char *)value.ptr, utf8_valid_prefix(value));
    AUTO_JSON json_t *values = json_pack("{sO s[O] s{sO} si sb ss}", "a", text, "list", text, "b",
                                         "c", text, "n", 7, "no", false, "body", "part");
    struct error err;

    if (templates_compile(files, &templates, &err) &&
        template_render(&templates, "page", values, &out, &err))
        HOLDS(!is_plain || !has_markup(buffer_slice(&out)));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct slice source = slice_of(data, size), value = fuzz_line(&source);

    render(source, value, !has_markup(source));
    render(SLICE("{{>part}}{{#list}}{{.}}{{/list}}"), value, true);
    return 0;
}
