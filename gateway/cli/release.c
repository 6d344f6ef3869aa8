/* `lazaret release`. */
#include "cli/remote.h"
#include "client/download.h"

static bool run_list(const struct arguments *args, enum exit_code *code, struct error *err)
{
    AUTO_JSON json_t *releases = NULL;

    (void)code;
    return remote_list(args, "/v1/releases", "releases", &releases, err) &&
           print_reply(args, releases, err);
}

const struct command command_release_list = {
    .name = "release list",
    .operands = "",
    .summary = "List the reports that were released to you, newest first",
    .example = "lazaret release list",
    .options = OPTIONS(REMOTE_OPTIONS),
    .run = run_list,
};

/* By its own id or its job's; the newest for NULL. */
static const json_t *choose(const json_t *releases, const char *id)
{
    json_t *release;
    size_t i;

    json_array_foreach (json_object_get(releases, "releases"), i, release)
        if (!id || json_text_is(json_object_get(release, "id"), id) ||
            json_text_is(json_object_get(release, "job"), id))
            return release;
    return NULL;
}

static bool run_download(const struct arguments *args, enum exit_code *code, struct error *err)
{
    const char *folder = args_has(args, "to") ? args_value(args, "to") : ".";
    AUTO_JSON json_t *result = json_pack("{s[]}", "saved");
    AUTO_JSON json_t *releases = NULL;
    AUTO_REMOTE struct remote remote = {0};
    struct saved_file saved;
    json_t *file;
    size_t i;

    (void)code;
    if (!remote_open(args, &remote, err) ||
        !remote_list(args, "/v1/releases", "releases", &releases, err))
        return false;
    const json_t *release = choose(releases, args_operand(args, 0));

    if (!release)
        return fail_as(err, ERROR_NOT_FOUND,
                       "no such release is yours. See `lazaret release list`");
    json_array_foreach (json_object_get(release, "files"), i, file)
        if (!client_download(&remote.client, file, folder, &saved, err) ||
            !json_push(json_object_get(result, "saved"),
                       json_visible(slice_text(saved.path), sizeof saved.path), err))
            return false;
    return print_reply(args, result, err);
}

const struct command command_release_download = {
    .name = "release download",
    .operands = "[RELEASE]",
    .summary = "Save a release's files, checked against their digests (default: the newest)",
    .example = "lazaret release download --to reports",
    .options = OPTIONS({"to", "DIR", "where to save them (default: here)", 0}, REMOTE_OPTIONS),
    .run = run_download,
};

static bool run_revoke(const struct arguments *args, enum exit_code *code, struct error *err)
{
    struct api_path path = api_path("/v1/releases/", args_operand(args, 0), "/revoke");
    AUTO_JSON json_t *order = json_pack("{ss}", "reason", args_value(args, "reason"));

    (void)code;
    return remote_show(args, &(struct api_call){"POST", path.text, .json = order}, err);
}

const struct command command_release_revoke = {
    .name = "release revoke",
    .operands = "RELEASE",
    .summary = "Stop every link of a release at once",
    .example = "lazaret release revoke --reason \"wrong quarter\" rel_5f0c...",
    .options = OPTIONS({"reason", "TEXT", "for the audit log", OPTION_REQUIRED}, REMOTE_OPTIONS),
    .run = run_revoke,
};
