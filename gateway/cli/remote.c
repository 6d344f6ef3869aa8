#include "cli/remote.h"

#include <stdio.h>

#include "base/io.h"
#include "cli/local.h"
#include "http/target.h"

void remote_free(struct remote *remote)
{
    buffer_free(&remote->token);
}

static const char *setting(const struct arguments *args, const char *option, const char *variable)
{
    const char *value = args_has(args, option) ? args_value(args, option) : getenv(variable);

    return value && value[0] ? value : NULL;
}

bool remote_open(const struct arguments *args, struct remote *out, struct error *err)
{
    AUTO_BUFFER struct buffer text = buffer_new(4 * KIB);
    const char *url = setting(args, "url", "LAZARET_URL");

    if (!args_has(args, "token-file"))
        buffer_add_text(&text, getenv("LAZARET_TOKEN"));
    else if (!io_read_path(args_value(args, "token-file"), &text, err))
        return false;
    out->token = buffer_new(text.max);
    buffer_add(&out->token, slice_trim(buffer_slice(&text)));
    if (out->token.len == 0)
        return fail_as(err, ERROR_INVALID,
                       "there is no token. Set LAZARET_TOKEN, or use --token-file");
    out->client = (struct client){url ? url : "http://127.0.0.1:8700", buffer_text(&out->token),
                                  setting(args, "ca-file", "LAZARET_CA_FILE")};
    return true;
}

struct api_path api_path(const char *before, const char *part, const char *after)
{
    AUTO_BUFFER struct buffer encoded = buffer_new(sizeof(struct api_path));
    struct api_path path;

    url_encode(&encoded, slice_text(part), "");
    snprintf(path.text, sizeof path.text, "%s%s%s", before, buffer_text(&encoded), after);
    return path;
}

bool remote_call(const struct arguments *args, const struct api_call *call, json_t **reply,
                 struct error *err)
{
    AUTO_REMOTE struct remote remote = {0};
    struct error ignored;

    if (!remote_open(args, &remote, err))
        return false;
    if (client_call(&remote.client, call, reply, err))
        return true;
    if (*reply && !(args_has(args, "json") && print_json(*reply, &ignored)))
        print_findings(*reply);
    return false;
}

bool remote_show(const struct arguments *args, const struct api_call *call, struct error *err)
{
    AUTO_JSON json_t *reply = NULL;

    return remote_call(args, call, &reply, err) && print_reply(args, reply, err);
}

bool remote_list(const struct arguments *args, const char *path, const char *key, json_t **out,
                 struct error *err)
{
    AUTO_JSON json_t *page = NULL;

    *out = json_pack("{s[]}", key);
    while (path) {
        AUTO_JSON json_t *previous = TAKE(page); /* `path` borrows from it */

        if (!remote_call(args, &(struct api_call){"GET", .path = path}, &page, err))
            return false;
        if (json_array_extend(json_object_get(*out, key), json_object_get(page, key)) != 0)
            return fail(err, "the gateway's reply has no \"%s\"", key);
        path = json_get_text(page, "next");
    }
    return true;
}
