#include "cli/remote.h"

#include <stdio.h>
#include <sys/stat.h>

#include "cli/client/download.h"
#include "common/base/io.h"
#include "common/crypto/encoding.h"

static const char *setting(const struct arguments *args, const char *option, const char *variable)
{
    const char *value = args_has(args, option) ? args_value(args, option) : getenv(variable);

    return value && value[0] ? value : NULL;
}

bool remote_client(const struct arguments *args, struct client *out, struct error *err)
{
    const char *url = setting(args, "url", "LAZARET_URL");

    *out = (struct client){url ? url : "http://127.0.0.1:8700",
                           slice_trim(slice_text(setting(args, "token-file", "LAZARET_TOKEN"))),
                           setting(args, "ca-file", "LAZARET_CA_FILE")};
    return out->token.len ||
           fail_as(err, ERROR_INVALID, "there is no token. Set LAZARET_TOKEN, or use --token-file");
}

bool remote_open_upload(const char *path, int *fd, struct error *err)
{
    struct stat st;

    if (!io_open_path(path, fd, err))
        return false;
    return fstat(*fd, &st) < 0 || !S_ISDIR(st.st_mode) ||
           fail_as(err, ERROR_INVALID, "%s is a folder. Name one file", path);
}

struct api_path api_path(const char *before, const char *part, const char *after)
{
    AUTO_BUFFER struct buffer encoded = buffer_new(sizeof(struct api_path));
    struct api_path path;

    percent_encode(&encoded, slice_text(part), "");
    snprintf(path.text, sizeof path.text, "%s%s%s", before, buffer_text(&encoded), after);
    return path;
}

bool remote_call(const struct arguments *args, const struct api_call *call, json_t **reply,
                 struct error *err)
{
    struct client client;
    struct error ignored;

    if (!remote_client(args, &client, err))
        return false;
    if (client_call(&client, call, reply, err))
        return true;
    if (*reply && !(args_has(args, "json") && print_json(*reply, &ignored)))
        print_findings(*reply);
    return false;
}

bool remote_upload(const struct arguments *args, int fd, const char *name, json_t **input,
                   struct error *err)
{
    struct api_path target = api_path("/v1/inputs?name=", name, "");
    struct api_call call = {"POST", target.text, .type = "application/octet-stream",
                            .body_file = &fd};

    return remote_call(args, &call, input, err);
}

bool remote_show(const struct arguments *args, const struct api_call *call, struct error *err)
{
    AUTO_JSON json_t *reply = NULL;

    return remote_call(args, call, &reply, err) && print_reply(args, reply, err);
}

bool remote_change(const struct arguments *args, const struct api_call *call, json_t **reply,
                   struct error *err)
{
    if (!remote_call(args, call, reply, err) || !print_reply(args, *reply, err))
        return false;
    const char *id = json_get_text(*reply, "proposal");

    fflush(stdout);
    if (name_is_valid(id))
        fprintf(stderr,
                "Nothing has changed yet. A second owner must run: lazaret proposal consent %s\n",
                id);
    return true;
}

bool remote_post(const struct arguments *args, const char *path, json_t *body,
                 const char *const *options, struct error *err)
{
    AUTO_JSON json_t *owned = body;

    for (; *options; options++)
        if (args_has(args, *options) &&
            !json_put(owned, *options, json_string(args_value(args, *options)), err))
            return fail_as(err, ERROR_INVALID, "every argument must be text in UTF-8");
    return remote_show(args, &(struct api_call){"POST", path, .json = owned}, err);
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

bool remote_show_list(const struct arguments *args, const char *path, const char *key,
                      struct error *err)
{
    AUTO_JSON json_t *list = NULL;

    return remote_list(args, path, key, &list, err) && print_reply(args, list, err);
}

bool remote_save(const struct arguments *args, const json_t *files, struct error *err)
{
    const char *folder = args_has(args, "to") ? args_value(args, "to") : ".";
    AUTO_JSON json_t *result = json_pack("{s[]}", "saved");
    struct client client;
    struct path saved;

    if (!remote_client(args, &client, err))
        return false;
    for (size_t i = 0; i < json_array_size(files); i++)
        if (!client_download(&client, json_array_get(files, i), folder, &saved, err) ||
            !json_push(json_object_get(result, "saved"),
                       json_visible(slice_text(saved.text), sizeof saved.text), err))
            return false;
    return print_reply(args, result, err);
}
