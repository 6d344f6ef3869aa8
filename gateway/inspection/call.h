/* call.h: one request to one worker, from the gateway's side.
 *
 * The worker may be compromised. A call succeeds only on a well-formed reply, a clean exit and a
 * met deadline, and it returns only when the worker is gone, so the files that the worker wrote can
 * no longer change. */
#pragma once

#include "common/policy/policy.h"
#include "common/spawn/client.h"
#include "common/wire/request.h"

/* The first worker that failed in a way that its data can explain. It starts zeroed. */
struct suspect {
    char worker[NAME_MAX_BYTES + 1];
    struct error fault; /* as call_finish gave it */
};

/* What every call needs. Safe to share between threads, unless it has a `suspect`. */
struct inspector {
    struct launcher *launcher;
    struct limits limits;
    const char *scratch;     /* a folder on disk, for files with no name */
    const int *cancel;       /* or NULL. Once it is readable, every call fails at once */
    struct suspect *suspect; /* or NULL */
};

#define AUTO_INSPECTOR AUTO(inspector_close)
void inspector_close(struct inspector *inspector);

/* A list of files ends with a NULL name. */
#define FILES(...) ((const struct named_fd[]){__VA_ARGS__, {0}})

/* Everything is borrowed, and only `worker`, `operation` and `checks` are needed. */
struct order {
    const char *worker, *operation;
    const char *const *checks; /* must outlive the call */
    const struct policy *policy;
    json_t *args;
    const struct named_fd *reads;  /* regular files: the worker gets them read-only */
    const struct named_fd *writes; /* handed over as they are */
    const int *folder;
    uint64_t time_ms; /* zero for the workerTime limit */
};

struct call {
    char worker[NAME_MAX_BYTES + 1];
    const char *const *checks;
    const int *cancel;
    struct suspect *suspect;
    int channel, status;
    int64_t deadline;
    struct ending ending; /* after call_finish */
    bool started;
    struct error problem; /* why it did not start */
};

/* Starts the worker and sends the request, so that calls can run side by side. A failure shows in
 * call_finish, which must follow. */
void call_start(const struct inspector *inspector, const struct order *order, struct call *call);

/* Has the launcher start the worker's template, for a call to come. Nothing waits for it. */
void call_warm_up(const struct inspector *inspector, const char *worker);

/* Has the launcher kill the worker. call_finish must still follow. */
void call_cancel(struct call *call);

/* Writes `*reply` only on success. The error is ERROR_UNAVAILABLE, and may quote the worker: it
 * belongs in a verdict, never in a log. */
MUST_USE bool call_finish(struct call *call, struct reply *reply, struct error *err);

/* After call_finish failed: whether the worker ran out of time or memory, or crashed. Hostile SQL
 * would end it so on every try. */
bool call_ended_by_its_work(const struct call *call);

/* Whether the suspect's data is to blame: the same worker does well when it is given none. */
bool suspect_is_guilty(const struct inspector *inspector, const struct suspect *suspect);

/* Cancels and finishes a call whose result nobody wants. */
void call_abandon(struct call *call);

MUST_USE bool call_worker(const struct inspector *inspector, const struct order *order,
                          struct reply *reply, struct error *err);
