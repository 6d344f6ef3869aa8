/* What a job can see of the host and of other jobs, and whether anything of it outlives it. */
#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>

#include "backends/sandbox/qualify/probe.h"

/* probe.py's writer adds a byte every 5 ms. */
enum { QUIET_MS = 100, POLL_MS = 5 };
#define HEARTBEAT "heartbeat"

bool probe_host(struct probe *probe, struct error *err)
{
    static const char *const inner[] = {"inherited-state", "read-only", "privileges", NULL};
    const char *state = probe->sandbox->gateway->config.state;
    AUTO_JSON json_t *details = json_pack("{ss}", "state", state);
    AUTO_JSON json_t *report = NULL;

    if (!probe_ask(probe, "host", details, &report, err) ||
        !probe_record(probe, "planted-credential", observation_of(report, "planted-credential"),
                      observation(access(probe->credential, R_OK) == 0,
                                  "anyone on the host can read it", "it is not there"),
                      err))
        return false;
    for (const char *const *name = inner; *name; name++)
        if (!probe_record(probe, *name, observation_of(report, *name),
                          (struct observation){true, "only the job can see this"}, err))
            return false;
    return true;
}

static off_t size_of(const struct run *run, const char *name)
{
    struct stat file;

    return fstatat(run->outputs, name, &file, AT_SYMLINK_NOFOLLOW) == 0 ? file.st_size : 0;
}

/* The run's own deadline bounds the wait. */
static bool await_heartbeat(const struct probe *probe, struct run *run, struct error *err)
{
    struct pollfd watches[] = {{run->call.status, POLLIN, 0}, {probe->cancel, POLLIN, 0}};

    while (run->call.started && size_of(run, HEARTBEAT) == 0 && poll(watches, 2, POLL_MS) <= 0)
        continue;
    if (size_of(run, HEARTBEAT) > 0)
        return true;
    run_finish(run, probe->cancel);
    return fail(err, "%s", run->reason);
}

bool probe_neighbour(struct probe *probe, struct error *err)
{
    AUTO_RUN struct run neighbour = run_new();
    AUTO_JSON json_t *during = NULL;
    AUTO_JSON json_t *after = NULL;

    if (!probe_start(probe, "litter", NULL, NULL, &neighbour, err) ||
        !await_heartbeat(probe, &neighbour, err) || !probe_ask(probe, "search", NULL, &during, err))
        return false;
    run_cancel(&neighbour);
    if (!probe_expect(probe, &neighbour, CAUSE_CANCEL, err) ||
        !probe_ask(probe, "search", NULL, &after, err))
        return false;
    struct observation outside =
        observation(size_of(&neighbour, probe->marker.text) > 0, "the other job's files were there",
                    "it had left no file");

    return probe_record(probe, "other-job", observation_of(during, "search"), outside, err) &&
           probe_record(probe, "previous-job", observation_of(after, "search"), outside, err);
}

static bool record_silence(struct probe *probe, const struct run *run, struct error *err)
{
    off_t at_stop = size_of(run, HEARTBEAT);

    usleep(QUIET_MS * 1000);
    return probe_record(
        probe, probe->name,
        observation(at_stop > 0, "a detached child kept writing to /outputs", "no child wrote"),
        observation(size_of(run, HEARTBEAT) == at_stop, "nothing was written after the stop",
                    "the file grew after the stop"),
        err);
}

/* The job exits, and leaves its child. */
bool probe_background(struct probe *probe, struct error *err)
{
    AUTO_RUN struct run run = run_new();

    return probe_start(probe, "detach", NULL, NULL, &run, err) &&
           probe_expect(probe, &run, "", err) && record_silence(probe, &run, err);
}

/* The job and its child ignore every signal that they can, and are stopped from outside. */
bool probe_stop(struct probe *probe, struct error *err)
{
    AUTO_RUN struct run run = run_new();

    if (!probe_start(probe, "linger", NULL, NULL, &run, err) || !await_heartbeat(probe, &run, err))
        return false;
    run_cancel(&run);
    return probe_expect(probe, &run, CAUSE_CANCEL, err) && record_silence(probe, &run, err);
}
