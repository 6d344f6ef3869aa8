#include "renderer/naming.h"

#include <stdio.h>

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
