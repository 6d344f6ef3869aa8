#include "backends/sandbox/memo.h"

#include "common/base/io.h"

enum { MEMO_FORMAT = 1 };

static struct path memo_path(const char *state, const char *name)
{
    return path_format("%s/cache/%s.json", state, name);
}

json_t *memo_recall(const char *state, const char *name, const struct digest *stamp)
{
    AUTO_BUFFER struct buffer text = buffer_new(MIB);
    AUTO_JSON json_t *memo = NULL;
    struct error ignored;

    if (!state || !io_read_path(memo_path(state, name).text, &text, &ignored) ||
        !json_parse(buffer_slice(&text), &memo, &ignored) ||
        json_get_int(memo, "format") != MEMO_FORMAT ||
        !json_text_is(json_object_get(memo, "stamp"), digest_format(stamp).text))
        return NULL;
    return json_incref(json_object_get(memo, "value"));
}

void memo_keep(const char *state, const char *name, const struct digest *stamp, json_t *value)
{
    AUTO_JSON json_t *memo = json_pack("{si ss sO}", "format", MEMO_FORMAT, "stamp",
                                       digest_format(stamp).text, "value", value);
    AUTO_BUFFER struct buffer text = buffer_new(MIB);
    struct error ignored;

    if (!state || !json_write(memo, &text, &ignored) ||
        !io_make_folder(path_format("%s/cache", state).text, &ignored) ||
        !io_write_path(memo_path(state, name).text, buffer_slice(&text), &ignored))
        return;
}

bool memo_digest(const char *state, const char *name, json_t *parts, struct digest *out,
                 struct error *err)
{
    struct digest stamp;

    if (!tree_stamp(parts, &stamp, err))
        return false;
    AUTO_JSON json_t *value = memo_recall(state, name, &stamp);

    if (json_is_string(value) && digest_parse(json_string_value(value), out))
        return true;
    if (!tree_digest(parts, out, err))
        return false;
    AUTO_JSON json_t *text = json_string(digest_format(out).text);

    memo_keep(state, name, &stamp, text);
    return true;
}
