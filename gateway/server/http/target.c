#include "server/http/target.h"

#include <ctype.h>

#include "common/base/utf8.h"
#include "common/crypto/encoding.h"

void target_free(struct target *target)
{
    json_release(&target->segments);
    json_release(&target->query);
}

static bool take_escape(struct slice *raw, uint8_t *byte)
{
    struct slice digits;

    if (!slice_take(raw, 2, &digits))
        return false;
    uint8_t lower[] = {(uint8_t)tolower(digits.ptr[0]), (uint8_t)tolower(digits.ptr[1])};

    return hex_decode(slice_of(lower, 2), byte, 1);
}

static bool decode(struct slice raw, bool plus_is_space, json_t **out, struct error *err)
{
    AUTO_BUFFER struct buffer text = buffer_new(raw.len);
    struct slice next;

    while (slice_take(&raw, 1, &next)) {
        uint8_t byte = plus_is_space && next.ptr[0] == '+' ? ' ' : next.ptr[0];

        if ((byte == '%' && !take_escape(&raw, &byte)) || byte == 0)
            return fail_as(err, ERROR_INVALID,
                           "the URL or form has a malformed %% escape, or %%00");
        buffer_add_byte(&text, byte);
    }
    if (!utf8_valid(buffer_slice(&text)))
        return fail_as(err, ERROR_INVALID, "the URL or form is not UTF-8 once it is decoded");
    return buffer_ok(&text, err) && ((*out = json_string(buffer_text(&text))) || fail_memory(err));
}

bool form_parse(struct slice raw, json_t **out, struct error *err)
{
    AUTO_JSON json_t *form = json_object();

    while (raw.len) {
        AUTO_JSON json_t *name = NULL;
        AUTO_JSON json_t *value = NULL;
        struct slice pair, key;

        slice_split(&raw, '&', &pair);
        if (pair.len == 0)
            continue;
        slice_split(&pair, '=', &key);
        if (!decode(key, true, &name, err) || !decode(pair, true, &value, err))
            return false;
        if (json_object_get(form, json_string_value(name)))
            return fail_as(err, ERROR_INVALID, "the parameter \"%.64s\" is given twice",
                           json_string_value(name));
        if (!json_put(form, json_string_value(name), TAKE(value), err))
            return false;
    }
    *out = TAKE(form);
    return *out || fail_memory(err);
}

bool target_parse(struct slice raw, struct target *out, struct error *err)
{
    struct slice path, segment;

    if (raw.len > TARGET_MAX_BYTES)
        return fail_as(err, ERROR_INVALID, "the URL is longer than %d bytes", TARGET_MAX_BYTES);
    slice_split(&raw, '?', &path);
    if (!slice_strip_prefix(&path, SLICE("/")))
        return fail_as(err, ERROR_INVALID, "the URL's path must start with a slash");
    out->segments = json_array();
    for (bool more = true; more;) {
        AUTO_JSON json_t *text = NULL;

        more = slice_split(&path, '/', &segment);
        if (json_array_size(out->segments) == TARGET_MAX_SEGMENTS)
            return fail_as(err, ERROR_INVALID, "the URL's path has too many parts");
        if (!decode(segment, false, &text, err) || !json_push(out->segments, TAKE(text), err))
            return false;
    }
    return form_parse(raw, &out->query, err);
}
