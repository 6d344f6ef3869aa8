#include "renderer/naming.h"

#include <stdio.h>
#include <wctype.h>

#include "common/base/names.h"
#include "common/base/utf8.h"
#include "renderer/spell.h"

static void add_cleaned(struct buffer *out, struct slice wanted, const char *forbidden)
{
    while (wanted.len) {
        uint32_t code = 0;

        if (!utf8_take(&wanted, &code))
            wanted = slice_skip(wanted, 1);
        bool refused = !spell_shows_as_itself(code) || unicode_is_control(code) ||
                       (code < 0x80 && strchr(forbidden, (int)code));

        utf8_add(out, refused ? '_' : code);
    }
    if (!out->len)
        buffer_add_text(out, "table");
}

bool naming_pick(struct slice wanted, const struct naming *naming, json_t *taken,
                 struct short_name *out, struct error *err)
{
    AUTO_BUFFER struct buffer clean = buffer_new(MIB);

    add_cleaned(&clean, wanted, naming->forbidden);
    for (unsigned number = 1; buffer_ok(&clean, err); number++) {
        AUTO_BUFFER struct buffer key = buffer_new(KIB);
        char suffix[16] = "";

        if (number > 1)
            snprintf(suffix, sizeof suffix, "%s%u", naming->joint, number);
        struct slice head = utf8_head(buffer_slice(&clean), naming->max_bytes - strlen(suffix));

        snprintf(out->text, sizeof out->text, "%.*s%s", SLICE_ARGS(head), suffix);
        spell_folded(slice_text(out->text), &key);
        if (!json_object_get(taken, buffer_text(&key)))
            return buffer_ok(&key, err) && json_put(taken, buffer_text(&key), json_true(), err);
    }
    return false;
}

struct slice naming_stem(struct slice file)
{
    for (size_t len = file.len; len > 1 && file.ptr[len - 1] != '/'; len--)
        if (file.ptr[len - 1] == '.')
            return slice_head(file, len - 1);
    return file;
}

enum { TITLE_BYTES = 60, STEM_BYTES = 100 };

/* Letters and digits in lower case, with one hyphen between words, until `out` has `most` bytes. */
static void add_words(struct buffer *out, const char *text, size_t most)
{
    struct slice rest = slice_text(text);
    bool is_new_word = true;

    for (uint32_t code; out->len < most && utf8_take(&rest, &code);) {
        bool is_kept = iswalnum(code) && spell_shows_as_itself(code);

        if (is_kept && is_new_word && out->len)
            buffer_add_byte(out, '-');
        if (is_kept)
            utf8_add(out, towlower(code));
        is_new_word = !is_kept;
    }
}

/* Windows takes a file of such a name for a device, whatever its extension. */
static bool is_device(const char *stem)
{
    struct slice rest = slice_text(stem);
    bool is_port =
        slice_strip_prefix(&rest, SLICE("com")) || slice_strip_prefix(&rest, SLICE("lpt"));

    return (is_port && rest.len == 1 && iswdigit(rest.ptr[0])) ||
           names_find(NAMES("con", "prn", "aux", "nul"), stem) >= 0;
}

struct report_name naming_report(const struct policy *policy, const char *ending)
{
    const struct brief *brief = &policy->brief;
    const json_t *values = json_object_get(brief->written, "parameters");
    AUTO_BUFFER struct buffer stem = buffer_new(KIB);
    struct report_name name;

    add_words(&stem, brief->title, TITLE_BYTES);
    if (!stem.len || is_device(buffer_text(&stem)))
        add_words(&stem, "report", STEM_BYTES);
    for (size_t i = 0; i < brief->parameters.field_count; i++)
        add_words(&stem, json_get_text(values, brief->parameters.names[i]), STEM_BYTES);
    snprintf(name.text, sizeof name.text, "%s%s", stem.failed ? "report" : buffer_text(&stem),
             ending);
    return name;
}
