/* `lazaret doctor`: tries each thing that Lazaret needs of a host, and says how to get it. */
#include <stdio.h>

#include "backends/sandbox/qualify/trial.h"
#include "backends/sandbox/sandbox.h"
#include "cli/doctor/samples.h"
#include "cli/print.h"
#include "common/base/io.h"
#include "common/confine/landlock.h"
#include "common/confine/mount.h"

/* True with a few words on what is there; false with what is lacking. */
typedef bool examine_fn(const struct gateway *gateway, struct buffer *found, struct error *err);

/* A switch that this kernel does not have is in nobody's way. */
static bool sysctl_is(const char *path, const char *value)
{
    AUTO_BUFFER struct buffer text = buffer_new(KIB);
    struct error absent;

    return io_read_path(path, &text, &absent) && slice_is(slice_trim(buffer_slice(&text)), value);
}

static bool examine_namespaces(const struct gateway *gateway, struct buffer *found,
                               struct error *err)
{
    (void)gateway;
    if (sysctl_is("/proc/sys/user/max_user_namespaces", "0"))
        return fail(err, "user.max_user_namespaces is 0");
    if (sysctl_is("/proc/sys/kernel/unprivileged_userns_clone", "0"))
        return fail(err, "kernel.unprivileged_userns_clone is 0");
    buffer_add_text(found, "no sysctl turns them off");
    return true;
}

static bool examine_apparmor(const struct gateway *gateway, struct buffer *found, struct error *err)
{
    (void)gateway;
    buffer_add_text(found, "it does not limit user namespaces");
    return !sysctl_is("/proc/sys/kernel/apparmor_restrict_unprivileged_userns", "1") ||
           fail(err, "it limits the user namespaces of programs that have no profile");
}

static bool examine_workers(const struct gateway *gateway, struct buffer *found, struct error *err)
{
    (void)gateway;
    buffer_add_text(found, "a sample went through them, under namespaces, Landlock and seccomp");
    return samples_run(err) &&
           (landlock_can_move() || fail(err, "this kernel's Landlock is too old for the server"));
}

static bool examine_programs(const struct gateway *gateway, struct buffer *found, struct error *err)
{
    size_t count = 0;

    (void)gateway;
    if (!samples_cover_installed(&count, err))
        return false;
    buffer_printf(found, "%zu are installed, and all are known", count);
    return true;
}

static bool examine_by_trial(const struct gateway *gateway, const char *kind, const char *subject,
                             struct buffer *found, struct error *err)
{
    AUTO_JSON json_t *result = NULL;

    if (!trial_run(gateway, kind, subject, &result, err))
        return false;
    buffer_add(found, slice_text(json_get_text(result, "found")));
    return true;
}

static bool examine_bubblewrap(const struct gateway *gateway, struct buffer *found,
                               struct error *err)
{
    return examine_by_trial(gateway, TRIAL_RUNTIME, "bubblewrap", found, err);
}

static bool examine_gvisor(const struct gateway *gateway, struct buffer *found, struct error *err)
{
    return examine_by_trial(gateway, TRIAL_RUNTIME, "gvisor", found, err);
}

static bool examine_cgroups(const struct gateway *gateway, struct buffer *found, struct error *err)
{
    return examine_by_trial(gateway, TRIAL_CGROUPS, "", found, err);
}

static bool examine_signatures(const struct gateway *gateway, struct buffer *found,
                               struct error *err)
{
    struct order order = {"scan", "status", .checks = NAMES(CHECK_MALWARE)};
    AUTO_REPLY struct reply reply = {0};

    if (!call_worker(&gateway->inspector, &order, &reply, err))
        return false;
    const json_t *signatures = json_object_get(reply.data, "signatures");

    buffer_printf(found, "updated %s", clock_format(json_get_int(signatures, "updated_at")).text);
    return !json_text_is(json_object_get(signatures, "source"), "test") ||
           fail(err, "there is only the bundled test set, which finds no real malware");
}

/* Where a need is not vital, Lazaret still runs jobs without it. */
static const struct need {
    const char *name;
    examine_fn *examine;
    bool is_vital;
    const char *fix;
} needs[] = {
    {"user-namespaces", examine_namespaces, true,
     "sysctl -w user.max_user_namespaces=15000, and kernel.unprivileged_userns_clone=1 where it "
     "exists"},
    {"apparmor", examine_apparmor, false,
     "Give libexec/lazaret/* and bwrap an AppArmor profile with the rule `userns,`, or sysctl -w "
     "kernel.apparmor_restrict_unprivileged_userns=0"},
    {"workers", examine_workers, true,
     "Install all of Lazaret and what it depends on. Use Linux 5.19 or later with landlock in its "
     "lsm= list. In a container, allow unshare and mount"},
    {"programs", examine_programs, false,
     "Remove what another version left in libexec/lazaret. A new worker needs a step in "
     "gateway/cli/doctor/samples.c"},
    {"bubblewrap", examine_bubblewrap, true,
     "Install bubblewrap 0.8 or later and python3, and allow user namespaces. A gateway that only "
     "pulls can do without"},
    {"gvisor", examine_gvisor, false, "Install runsc, if a profile is to choose it"},
    {"cgroups", examine_cgroups, false,
     CGROUP_ADVICE
     ". The packaged unit does so: while it runs, `doctor --state` judges its cgroup"},
    {"signatures", examine_signatures, false,
     "Install clamav-freshclam and run freshclam. `serve` needs that, or allowTestSignatures"},
};

/* This cause stops every runtime, however well it is installed. */
static const char *fix_for(const struct need *need, const struct error *lack)
{
    return strstr(lack->text, PROC_IS_MASKED)
               ? "Unmask /proc: `--security-opt systempaths=unconfined` in Docker, `--security-opt "
                 "unmask=ALL` in Podman, `procMount: Unmasked` with `hostUsers: false` in "
                 "Kubernetes. "
                 "In a systemd unit, leave off ProtectKernelTunables, ProtectKernelLogs and "
                 "ProtectHostname"
               : need->fix;
}

static json_t *examine(const struct gateway *gateway, const struct need *need)
{
    AUTO_BUFFER struct buffer found = buffer_new(4 * KIB);
    struct error lack;
    bool is_met = need->examine(gateway, &found, &lack);

    return json_pack("{ss ss so ss*}", "name", need->name, "status",
                     is_met           ? "ok"
                     : need->is_vital ? "missing"
                                      : "warning",
                     "detail",
                     json_visible(is_met ? buffer_slice(&found) : slice_text(lack.text), KIB),
                     "fix", is_met ? NULL : fix_for(need, &lack));
}

/* Never opens the store, so it works on a state folder that the service refuses. */
static bool open_host(const struct arguments *args, struct gateway *out, struct error *err)
{
    const char *signatures = getenv("LAZARET_SIGNATURES");

    if (args_has(args, "state") && !config_load(args_value(args, "state"), &out->config, err))
        return false;
    out->inspector = (struct inspector){.limits = limits_default(), .scratch = "/tmp"};
    return launcher_start(signatures && signatures[0] ? signatures : out->config.signatures,
                          &out->inspector.launcher, err);
}

static void print_check(const json_t *check)
{
    printf("%-8s %-16s %s\n", json_get_text(check, "status"), json_get_text(check, "name"),
           json_get_text(check, "detail"));
    if (json_get_text(check, "fix"))
        printf("%25s Fix: %s\n", "", json_get_text(check, "fix"));
}

static bool run_doctor(const struct arguments *args, enum exit_code *code, struct error *err)
{
    AUTO_JSON json_t *answer = json_pack("{s[]}", "checks");
    AUTO_GATEWAY struct gateway gateway = {0};

    if (!open_host(args, &gateway, err))
        return false;
    for (size_t i = 0; i < COUNT(needs); i++) {
        json_t *check = examine(&gateway, &needs[i]);

        if (!json_push(json_object_get(answer, "checks"), check, err))
            return false;
        if (json_text_is(json_object_get(check, "status"), "missing"))
            *code = EXIT_FAIL;
        if (!args_has(args, "json"))
            print_check(check);
    }
    return !args_has(args, "json") || print_json(answer, err);
}

const struct command command_doctor = {
    .name = "doctor",
    .operands = "",
    .summary = "Say what this host lacks, and how to fix it",
    .example = "lazaret doctor",
    .options = OPTIONS(
        {"state", "DIR", "judge its running service, or else what its lazaret.yaml names", 0},
        OPTION_JSON),
    .run = run_doctor,
};
