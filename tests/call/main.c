/* call-worker: lets a test talk to confined workers as the gateway does, with warm templates.
 *
 * Each line of input is {worker, operation, checks, policy, args, limits, reads, writes}, where
 * `policy` and the values of `reads` and `writes` are paths. Each line of output is a reply. */
#include <fcntl.h>
#include <stdio.h>

#include "inspection/call.h"

struct files {
    struct named_fd at[8];
};

static struct files open_files(json_t *paths, int flags)
{
    struct files files = {0};
    size_t count = 0;
    const char *name;
    json_t *path;

    json_object_foreach (paths, name, path)
        if (count + 1 < COUNT(files.at))
            files.at[count++] = (struct named_fd){name, open(json_string_value(path), flags, 0600)};
    return files;
}

static void close_files(struct files *files)
{
    for (struct named_fd *file = files->at; file->name; file++)
        close_fd(&file->fd);
}

static json_t *answer(struct launcher *launcher, json_t *asked)
{
    AUTO(close_files) struct files reads = open_files(json_object_get(asked, "reads"), O_RDONLY);
    AUTO(close_files)
    struct files writes = open_files(json_object_get(asked, "writes"), O_RDWR | O_CREAT | O_TRUNC);
    struct inspector inspector = {launcher, limits_default(), .scratch = "/tmp"};
    AUTO_JSON json_t *limits = limits_to_json(&inspector.limits);
    AUTO_POLICY struct policy policy = {0};
    AUTO_REPLY struct reply reply = {0};
    const char *policy_path = json_get_text(asked, "policy");
    const char *checks[8] = {0};
    struct order order = {
        .worker = json_get_text(asked, "worker"),
        .operation = json_get_text(asked, "operation"),
        .checks = checks,
        .policy = policy_path ? &policy : NULL,
        .args = json_object_get(asked, "args"),
        .reads = reads.at,
        .writes = writes.at,
    };
    struct error err;

    for (size_t i = 0; i + 1 < COUNT(checks); i++)
        checks[i] = json_string_value(json_array_get(json_object_get(asked, "checks"), i));
    json_object_update(limits, json_object_get(asked, "limits"));
    inspector.limits = limits_from_json(limits);
    if ((policy_path && !policy_load(policy_path, &policy, &err)) ||
        !call_worker(&inspector, &order, &reply, &err))
        return json_pack("{ss}", "error", err.text);
    return reply_encode(&reply);
}

int main(void)
{
    AUTO_FREE char *line = NULL;
    struct launcher *launcher;
    struct error err;
    size_t room = 0;

    if (!launcher_start(getenv("LAZARET_SIGNATURES"), &launcher, &err)) {
        fprintf(stderr, "%s\n", err.text);
        return 1;
    }
    while (getline(&line, &room, stdin) > 0) {
        AUTO_JSON json_t *asked = json_loads(line, 0, NULL);
        AUTO_JSON json_t *reply = answer(launcher, asked);

        json_dumpf(reply, stdout, 0);
        puts("");
        fflush(stdout);
    }
    launcher_stop(launcher);
    return 0;
}
