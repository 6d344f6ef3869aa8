#include "backends/sandbox/qualify/trial.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>

#include "backends/sandbox/environments/catalog.h"
#include "backends/sandbox/qualify/qualify.h"
#include "backends/sandbox/run.h"
#include "common/base/io.h"
#include "common/wire/frame.h"
#include "state/catalog/catalog.h"

#define MESSAGE_MS (10 * SECOND_MS)

struct trial {
    const struct gateway *gateway;
    const char *kind, *subject;
    int cancel;
};

static bool try_cgroups(const struct trial *trial, json_t **out, struct error *err)
{
    struct cgroup home;

    (void)trial;
    if (!cgroup_find_home(&home, err))
        return fail_within(err, "budgets fall back to rlimits");
    *out =
        json_pack("{so}", "found",
                  json_sprintf("version %u, under %s", home.version, home.folders[CGROUP_MEMORY]));
    return true;
}

static bool try_runtime(const struct trial *trial, json_t **out, struct error *err)
{
    static const struct profile budgets = {
        .cpus = 1,
        .cpu_ms = MINUTE_MS,
        .wall_ms = MINUTE_MS,
        .memory_bytes = GIB,
        .processes = 8,
        .outputs_bytes = MIB,
        .tmp_bytes = MIB,
        .inodes = 16,
        .log_bytes = MIB,
    };
    AUTO_SANDBOX struct sandbox sandbox = {0};
    AUTO_RUN struct run run = run_new();

    if (names_find(NAMES("bubblewrap", "gvisor"), trial->subject) < 0)
        return fail_as(err, ERROR_INVALID, "there is no such runtime");
    if (!sandbox_open(trial->gateway, trial->subject, CGROUPS_PREFERRED, &sandbox, err) ||
        !environment_attach(&sandbox, NULL, err) ||
        !run_start(&sandbox, &(struct run_order){SLICE(""), .profile = &budgets}, &run, err))
        return false;
    run_finish(&run, trial->cancel);
    if (run.cause[0])
        return fail(err, "%s", run.reason);
    *out =
        json_pack("{so}", "found",
                  json_sprintf("%s ran Python %s", json_get_text(sandbox.survey, "runtime_version"),
                               json_get_text(sandbox.environment, "python_version")));
    return true;
}

static bool load_profile(struct store *store, const char *text, struct profile *out,
                         struct error *err)
{
    AUTO_DB struct db *db = NULL;
    struct reference reference;

    if (!reference_parse(text, &reference))
        return fail_as(err, ERROR_INVALID, "a profile is named NAME or NAME@VERSION");
    if (!db_connect(store, &db, err) ||
        !catalog_profile(db, reference.name, reference.version, out, err))
        return fail_as(err, err->kind == ERROR_NOT_FOUND ? ERROR_INVALID : err->kind, "%s",
                       err->text);
    return out->runtime ||
           fail_as(err, ERROR_INVALID,
                   "%s runs no code, so it needs no qualification. For a cluster, use --backend",
                   text);
}

static bool try_profile(const struct trial *trial, json_t **out, struct error *err)
{
    AUTO_PROFILE struct profile profile = {0};
    AUTO_SANDBOX struct sandbox sandbox = {0};
    AUTO_QUALIFICATION struct qualification qualification = {0};

    if (!load_profile(trial->gateway->store, trial->subject, &profile, err) ||
        !sandbox_open(trial->gateway, profile.runtime, profile.cgroups, &sandbox, err) ||
        !environment_attach(&sandbox, profile.environment, err) ||
        !qualify_now(&sandbox, &profile, trial->cancel, &qualification, err))
        return false;
    *out =
        json_pack("{so ss sO}", "name", json_sprintf("%s@%" PRIu64, profile.name, profile.version),
                  "digest", qualification.digest.text, "evidence", qualification.evidence);
    return true;
}

static bool run_here(const struct trial *trial, json_t **out, struct error *err)
{
    static const struct {
        const char *kind;
        bool (*run)(const struct trial *trial, json_t **out, struct error *err);
    } kinds[] = {
        {TRIAL_CGROUPS, try_cgroups},
        {TRIAL_RUNTIME, try_runtime},
        {TRIAL_PROFILE, try_profile},
    };

    for (size_t i = 0; trial->kind && trial->subject && i < COUNT(kinds); i++)
        if (strcmp(kinds[i].kind, trial->kind) == 0)
            return kinds[i].run(trial, out, err) && (*out || fail_memory(err));
    return fail(err, "the service is of another version than this command. Restart it");
}

/* An abstract name leaves nothing behind in the folder. */
static bool open_socket(const char *state, struct sockaddr_un *address, int *fd, struct error *err)
{
    struct stat folder;

    if (stat(state, &folder) < 0)
        return fail_errno(err, "find %s", state);
    *address = (struct sockaddr_un){.sun_family = AF_UNIX};
    snprintf(&address->sun_path[1], sizeof address->sun_path - 1, "lazaret/%ju/%ju",
             (uintmax_t)folder.st_dev, (uintmax_t)folder.st_ino);
    *fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    return *fd >= 0 || fail_errno(err, "make a socket");
}

static bool is_trusted(const char *state, int fd, struct ucred *peer)
{
    struct stat folder;

    return getsockopt(fd, SOL_SOCKET, SO_PEERCRED, peer, &(socklen_t){sizeof *peer}) == 0 &&
           stat(state, &folder) == 0 && (peer->uid == folder.st_uid || peer->uid == 0);
}

static bool shares_our_cgroup(pid_t pid)
{
    AUTO_BUFFER struct buffer ours = buffer_new(64 * KIB);
    AUTO_BUFFER struct buffer theirs = buffer_new(64 * KIB);
    struct error hidden;

    return io_read_path("/proc/self/cgroup", &ours, &hidden) &&
           io_read_path(path_format("/proc/%d/cgroup", pid).text, &theirs, &hidden) &&
           slice_equal(buffer_slice(&ours), buffer_slice(&theirs));
}

static bool reach_service(const char *state, int *fd)
{
    struct sockaddr_un address;
    struct error absent;
    struct ucred peer;

    return state && open_socket(state, &address, fd, &absent) &&
           connect(*fd, (struct sockaddr *)&address, sizeof address) == 0 &&
           is_trusted(state, *fd, &peer) && !shares_our_cgroup(peer.pid);
}

bool trial_run(const struct gateway *gateway, const char *kind, const char *subject, json_t **out,
               struct error *err)
{
    AUTO_JSON json_t *question =
        json_pack("{ss so}", "kind", kind, "subject", json_visible(slice_text(subject), KIB));
    AUTO_FRAME struct frame answer = {0};
    AUTO_CLOSE int service = -1;

    if (!reach_service(gateway->config.state, &service))
        return run_here(&(struct trial){gateway, kind, subject, -1}, out, err);
    if (!frame_send(service, question, NULL, 0, clock_monotonic() + MESSAGE_MS, err) ||
        !frame_receive(service, FRAME_NO_DEADLINE, &answer, err))
        return fail_as(err, ERROR_UNAVAILABLE, "the service did not answer: %s", err->text);
    const char *problem = json_get_text(answer.body, "problem");

    return (*out = json_incref(json_object_get(answer.body, "result"))) ||
           fail_as(err, (enum error_kind)json_get_int(answer.body, "kind"), "in the service: %s",
                   problem ? problem : "its answer is malformed");
}

bool trial_listen(const char *state, int *listener, struct error *err)
{
    struct sockaddr_un address;

    return open_socket(state, &address, listener, err) &&
           ((bind(*listener, (struct sockaddr *)&address, sizeof address) == 0 &&
             listen(*listener, SOMAXCONN) == 0) ||
            fail_errno(err, "listen for doctor and qualify"));
}

bool trial_answer(const struct gateway *gateway, int caller, int cancel, struct error *err)
{
    AUTO_FRAME struct frame question = {0};
    AUTO_JSON json_t *result = NULL;
    struct error problem;
    struct ucred peer;

    if (!is_trusted(gateway->config.state, caller, &peer))
        return fail_as(err, ERROR_FORBIDDEN, "the caller does not own the state folder");
    if (!frame_receive(caller, clock_monotonic() + MESSAGE_MS, &question, err))
        return false;
    struct trial trial = {gateway, json_get_text(question.body, "kind"),
                          json_get_text(question.body, "subject"), cancel};
    AUTO_JSON json_t *answer =
        run_here(&trial, &result, &problem)
            ? json_pack("{sO}", "result", result)
            : json_pack("{si so}", "kind", (int)problem.kind, "problem",
                        json_visible(slice_text(problem.text), sizeof problem.text));

    return frame_send(caller, answer, NULL, 0, clock_monotonic() + MESSAGE_MS, err);
}
