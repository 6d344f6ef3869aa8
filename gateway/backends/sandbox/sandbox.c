#include "backends/sandbox/sandbox.h"

#include <stdio.h>

#include "backends/sandbox/memo.h"
#include "common/spawn/process.h"

#define LIBRARY_INDEX "/etc/ld.so.cache"

void sandbox_close(struct sandbox *sandbox)
{
    executor_settings_free(&sandbox->settings);
    json_release(&sandbox->survey);
    json_release(&sandbox->environment);
}

bool sandbox_is_gvisor(const struct sandbox *sandbox)
{
    return strcmp(sandbox->runtime, "gvisor") == 0;
}

static bool need_program(const char *path, const char *package, const char *key, struct error *err)
{
    return access(path, X_OK) == 0 ||
           fail(err, "%s is missing. Install the package %s, or set executor.%s in lazaret.yaml",
                path, package, key);
}

static bool put_digest(json_t *survey, const char *key, const char *path, struct error *err)
{
    AUTO_JSON json_t *parts = json_pack("{ss}", "", path);
    struct digest digest;

    return tree_digest(parts, &digest, err) &&
           json_put(survey, key, json_string(digest_format(&digest).text), err);
}

static bool take_survey(struct sandbox *sandbox, json_t *programs, struct error *err)
{
    static const char *const no_checks[] = {NULL};
    struct order order = {"executor", "survey", no_checks, .args = programs};
    AUTO_REPLY struct reply reply = {0};

    if (!call_worker(&sandbox->gateway->inspector, &order, &reply, err))
        return false;
    sandbox->survey = json_incref(reply.data);
    return put_digest(sandbox->survey, "runtime_digest", sandbox->program, err) &&
           put_digest(sandbox->survey, "executor_digest", json_get_text(programs, "executor"), err);
}

/* The survey holds until one of the programs, or the index of the host's libraries, changes. */
static bool survey(struct sandbox *sandbox, struct error *err)
{
    const char *state = sandbox->gateway->config.state;
    struct path executor;
    struct digest stamp;

    if (!process_locate("executor", &executor, err))
        return false;
    AUTO_JSON json_t *programs =
        json_pack("{ss ss ss ss*}", "program", sandbox->program, "python", sandbox->settings.python,
                  "executor", executor.text, "libraries",
                  access(LIBRARY_INDEX, F_OK) == 0 ? LIBRARY_INDEX : NULL);

    if (!tree_stamp(programs, &stamp, err))
        return false;
    if ((sandbox->survey = memo_recall(state, sandbox->runtime, &stamp)))
        return true;
    if (!take_survey(sandbox, programs, err))
        return false;
    memo_keep(state, sandbox->runtime, &stamp, sandbox->survey);
    return true;
}

bool sandbox_open(const struct gateway *gateway, const char *runtime, enum cgroup_use cgroups,
                  struct sandbox *out, struct error *err)
{
    *out = (struct sandbox){gateway, .runtime = runtime};
    bool is_gvisor = sandbox_is_gvisor(out);

    if (!executor_settings_read(&gateway->config, &out->settings, err))
        return false;
    out->program = is_gvisor ? out->settings.gvisor : out->settings.bubblewrap;
    if (cgroups != CGROUPS_NEVER && !cgroup_find_home(&out->home, err) &&
        cgroups == CGROUPS_REQUIRED)
        return fail(err, "the profile requires cgroups, but %s. " CGROUP_ADVICE, err->text);
    return need_program(out->program, is_gvisor ? "runsc" : "bubblewrap", runtime, err) &&
           need_program(out->settings.python, "python3", "python", err) && survey(out, err);
}

json_t *sandbox_enforcement(const struct sandbox *sandbox)
{
    const char *cgroup = NAMES(NULL, "cgroup-v1", "cgroup-v2")[sandbox->home.version];

    return json_pack("{ss ss ss ss ss ss ss ss ss}", "cpus", cgroup ? cgroup : "affinity",
                     "cpuTime", cgroup ? cgroup : "rlimit", "memory", cgroup ? cgroup : "rlimit",
                     "processes", cgroup && !sandbox_is_gvisor(sandbox) ? cgroup : "rlimit",
                     "wallTime", "executor", "logs", "executor", "outputs", "tmpfs", "tmp", "tmpfs",
                     "inodes", "tmpfs");
}

struct cgroup_owner sandbox_owner(const struct gateway *gateway)
{
    AUTO_FREE char *state = gateway->config.state ? realpath(gateway->config.state, NULL) : NULL;
    struct cgroup_owner owner = {"none"};
    struct digest digest;
    struct error ignored;

    if (state && digest_bytes(slice_text(state), &digest, &ignored))
        memcpy(owner.text, digest_hex(&digest).text, sizeof owner.text - 1);
    return owner;
}

bool sandbox_recover(const struct gateway *gateway, struct error *err)
{
    AUTO_EXECUTOR_SETTINGS struct executor_settings settings = {0};
    struct error absent;
    struct cgroup home;

    if (cgroup_find_home(&home, &absent) && !cgroup_sweep(&home, sandbox_owner(gateway).text, err))
        return false;
    return executor_settings_read(&gateway->config, &settings, err);
}
