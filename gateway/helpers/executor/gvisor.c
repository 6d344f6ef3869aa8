/* runsc always runs rootless. The job is user 0 of gVisor's kernel, with no capability, and that
 * kernel is an unprivileged process on the host. */
#include <sched.h>

#include "helpers/executor/runtime.h"
#include "helpers/executor/syscalls.h"
#include "helpers/executor/workspace.h"

/* ptrace is the one platform that every runsc has and that needs no device. */
/* NOLINTBEGIN(bugprone-suspicious-missing-comma): the paths are joined literals */
static const char *const options[] = {
    "--rootless",
    "--network=none",
    "--platform=ptrace",
    "--ignore-cgroups",
    "--oci-seccomp",
    "--root=" WORKSPACE_RUNTIME,
    NULL,
};
/* NOLINTEND(bugprone-suspicious-missing-comma) */

static const struct {
    const char *destination, *type, *source, *mode;
} mounts[] = {
    {"/proc", "proc", "proc", "rw"},       {"/dev", "devtmpfs", "dev", "ro"},
    {"/run", "bind", WORKSPACE_RUN, "ro"}, {"/outputs", "bind", WORKSPACE_OUTPUTS, "rw"},
    {"/tmp", "bind", WORKSPACE_TMP, "rw"}, {"/dev/shm", "bind", WORKSPACE_TMP, "rw"},
};

static json_t *describe_mounts(void)
{
    json_t *list = json_array();

    for (size_t i = 0; i < COUNT(mounts); i++) {
        json_t *mount =
            json_pack("{ss ss ss s[s]}", "destination", mounts[i].destination, "type",
                      mounts[i].type, "source", mounts[i].source, "options", mounts[i].mode);

        if (json_array_append_new(list, mount) != 0)
            json_release(&list);
    }
    return list;
}

static json_t *describe_bundle(const struct launch *launch)
{
    json_t *process = json_pack("{s{si si} sO sO ss sb s{}}", "user", "uid", 0, "gid", 0, "args",
                                launch->job, "env", launch->environment, "cwd", "/tmp",
                                "noNewPrivileges", true, "capabilities");
    json_t *isolation = json_pack("{s[{ss} {ss} {ss} {ss} {ss}] so}", "namespaces", "type", "pid",
                                  "type", "network", "type", "ipc", "type", "uts", "type", "mount",
                                  "seccomp", syscalls_oci());

    return json_pack("{ss ss s{ss sb} so so so}", "ociVersion", "1.0.0", "hostname", "job", "root",
                     "path", WORKSPACE_ROOT, "readonly", true, "process", process, "mounts",
                     describe_mounts(), "linux", isolation);
}

bool gvisor_prepare(struct launch *launch, struct error *err)
{
    static const char *const run[] = {"run", "--bundle=" WORKSPACE_RUNTIME, "job", NULL};
    AUTO_JSON json_t *bundle = describe_bundle(launch);
    AUTO_BUFFER struct buffer text = buffer_new(MIB);

    /* runsc's control socket is abstract, so on the host's network anyone could find it. */
    if (unshare(CLONE_NEWNET) < 0)
        return fail_errno(err, "leave the host's network");
    return json_write(bundle, &text, err) &&
           workspace_write(WORKSPACE_RUNTIME "/config.json", buffer_slice(&text), err) &&
           add_words(launch->command, options, err) &&
           (!json_get_bool(launch->args, "broker") ||
            json_push(launch->command, json_string("--host-uds=open"), err)) &&
           add_words(launch->command, run, err);
}
