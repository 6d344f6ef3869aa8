/* `lazaret release`. */
#include "cli/remote.h"

static bool run_list(const struct arguments *args, enum exit_code *code, struct error *err)
{
    (void)code;
    return remote_show_list(args, "/v1/releases", "releases", err);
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
    AUTO_JSON json_t *releases = NULL;

    (void)code;
    if (!remote_list(args, "/v1/releases", "releases", &releases, err))
        return false;
    const json_t *release = choose(releases, args_operand(args, 0));

    if (!release)
        return fail_as(err, ERROR_NOT_FOUND,
                       "no such release is yours. See `lazaret release list`");
    return remote_save(args, json_object_get(release, "files"), err);
}

const struct command command_release_download = {
    .name = "release download",
    .operands = "[RELEASE]",
    .summary = "Save a release's files, checked against their digests (default: the newest)",
    .example = "lazaret release download --to reports",
    .options = OPTIONS(OPTION_TO, REMOTE_OPTIONS),
    .run = run_download,
};

static bool run_revoke(const struct arguments *args, enum exit_code *code, struct error *err)
{
    struct api_path path = api_path("/v1/releases/", args_operand(args, 0), "/revoke");

    (void)code;
    return remote_post(args, path.text, json_object(), NAMES("reason"), err);
}

const struct command command_release_revoke = {
    .name = "release revoke",
    .operands = "RELEASE",
    .summary = "Stop every link of a release at once",
    .example = "lazaret release revoke --reason \"wrong quarter\" rel_5f0c...",
    .options = OPTIONS(OPTION_REASON, REMOTE_OPTIONS),
    .run = run_revoke,
};

static bool run_renew(const struct arguments *args, enum exit_code *code, struct error *err)
{
    struct api_path path = api_path("/v1/releases/", args_operand(args, 0), "/renew");

    (void)code;
    return remote_show(args, &(struct api_call){.method = "POST", .path = path.text}, err);
}

const struct command command_release_renew = {
    .name = "release renew",
    .operands = "RELEASE",
    .summary = "Renew your expired link, where the policy allows it",
    .example = "lazaret release renew rel_5f0c...",
    .options = OPTIONS(REMOTE_OPTIONS),
    .run = run_renew,
};
