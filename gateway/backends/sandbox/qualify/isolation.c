/* What a job can see of the host and of other jobs, and whether anything of it outlives it. */
#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>

#include "backends/sandbox/qualify/trial.h"

/* probe.py's writer adds a byte every 5 ms. */
enum { QUIET_MS = 100, POLL_MS = 5 };
#define HEARTBEAT "heartbeat"

bool probe_host(struct trial *trial, struct error *err)
{
    static const char *const inner[] = {"inherited-state", "read-only", "privileges", NULL};
    const char *state = trial->sandbox->gateway->config.state;
    AUTO_JSON json_t *details = json_pack("{ss}", "state", state);
    AUTO_JSON json_t *report = NULL;

    if (!trial_ask(trial, "host", details, &report, err) ||
        !trial_record(trial, "planted-credential", sighting_of(report, "planted-credential"),
                      sighting(access(trial->credential, R_OK) == 0,
                               "anyone on the host can read it", "it is not there"),
                      err))
        return false;
    for (const char *const *name = inner; *name; name++)
        if (!trial_record(trial, *name, sighting_of(report, *name),
                          (struct sighting){true, "only the job can see this"}, err))
            return false;
    return true;
}

static off_t size_of(const struct run *run, const char *name)
{
    struct stat file;

    return fstatat(run->outputs, name, &file, AT_SYMLINK_NOFOLLOW) == 0 ? file.st_size : 0;
}

/* The run's own deadline bounds the wait. */
static bool await_heartbeat(const struct trial *trial, struct run *run, struct error *err)
{
    struct pollfd watches[] = {{run->call.status, POLLIN, 0}, {trial->cancel, POLLIN, 0}};

    while (run->call.started && size_of(run, HEARTBEAT) == 0 && poll(watches, 2, POLL_MS) <= 0)
        continue;
    if (size_of(run, HEARTBEAT) > 0)
        return true;
    run_finish(run, trial->cancel);
    return fail(err, "%s", run->reason);
}

bool probe_neighbour(struct trial *trial, struct error *err)
{
    AUTO_RUN struct run neighbour = run_new();
    AUTO_JSON json_t *during = NULL;
    AUTO_JSON json_t *after = NULL;

    if (!trial_start(trial, "litter", NULL, NULL, &neighbour, err) ||
        !await_heartbeat(trial, &neighbour, err) || !trial_ask(trial, "search", NULL, &during, err))
        return false;
    run_cancel(&neighbour);
    if (!trial_expect(trial, &neighbour, CAUSE_CANCEL, err) ||
        !trial_ask(trial, "search", NULL, &after, err))
        return false;
    struct sighting outside = sighting(size_of(&neighbour, trial->marker.text) > 0,
                                       "the other job's files were there", "it had left no file");

    return trial_record(trial, "other-job", sighting_of(during, "search"), outside, err) &&
           trial_record(trial, "previous-job", sighting_of(after, "search"), outside, err);
}

static bool record_silence(struct trial *trial, const struct run *run, struct error *err)
{
    off_t at_stop = size_of(run, HEARTBEAT);

    usleep(QUIET_MS * 1000);
    return trial_record(
        trial, trial->name,
        sighting(at_stop > 0, "a detached child kept writing to /outputs", "no child wrote"),
        sighting(size_of(run, HEARTBEAT) == at_stop, "nothing was written after the stop",
                 "the file grew after the stop"),
        err);
}

/* The job exits, and leaves its child. */
bool probe_background(struct trial *trial, struct error *err)
{
    AUTO_RUN struct run run = run_new();

    return trial_start(trial, "detach", NULL, NULL, &run, err) &&
           trial_expect(trial, &run, "", err) && record_silence(trial, &run, err);
}

/* The job and its child ignore every signal that they can, and are stopped from outside. */
bool probe_stop(struct trial *trial, struct error *err)
{
    AUTO_RUN struct run run = run_new();

    if (!trial_start(trial, "linger", NULL, NULL, &run, err) || !await_heartbeat(trial, &run, err))
        return false;
    run_cancel(&run);
    return trial_expect(trial, &run, CAUSE_CANCEL, err) && record_silence(trial, &run, err);
}
