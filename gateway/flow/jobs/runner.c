#include "flow/jobs/runner.h"

#include <stdatomic.h>
#include <sys/param.h>
#include <sys/timerfd.h>

#include "flow/jobs/settle.h"
#include "flow/lifecycle/call_off.h"
#include "state/jobs/lease.h"
#include "state/node/log.h"
#include "state/node/wakeup.h"
#include "state/store/news.h"

enum { MAX_PARKED = 8, KEEPER_TICK_MS = 200, DRAIN_TICK_MS = 20 };
#define TROUBLE_PAUSE_MS SECOND_MS
/* Checks can be run again, so a node that is stopping waits only for those that take no time. */
#define CHECKS_GRACE_MS SECOND_MS

/* A job that this node holds: in a slot while a thread works on it, or else parked, with its
 * outputs kept in memory until a collector works again. */
struct job_place {
    struct runner *runner;
    struct lease lease;       /* its job is empty if the place is free */
    int cancel;               /* a slot's timer, which goes off when its lease runs out */
    bool is_given_up;         /* a slot's: the timer has gone off, and stays so */
    const struct work *work;  /* a slot's, unless it is free */
    pthread_t thread;         /* a slot's */
    struct instance instance; /* a parked job's */
};

struct runner {
    struct gateway *gateway;
    struct member node;
    atomic_bool stopping;
    atomic_size_t busy_count, live_count; /* of the slots */
    pthread_mutex_t claiming;             /* held by the one free slot that looks for a job */
    struct news_listener listener;
    struct wakeup jobs_due, keeper_wakeup;
    struct lease *kept; /* the keeper's copy of each place's */
    pthread_t keeper;
    bool has_keeper;
    pthread_mutex_t lock; /* over all that changes in a place */
    size_t thread_count, place_count;
    struct job_place places[]; /* the parking, then the slots */
};

/* Exchanges `*instance` with that of the parked job `from`, whose place goes to `to`. */
static void swap_parked(struct runner *runner, const struct lease *from, const struct lease *to,
                        struct instance *instance)
{
    for (struct job_place *place = runner->places; place < runner->places + MAX_PARKED; place++) {
        if (strcmp(place->lease.job.text, from->job.text) != 0)
            continue;
        struct instance other = place->instance;

        place->lease = (struct lease){.job = to->job, .expires = to->expires};
        place->instance = *instance;
        *instance = other;
        return;
    }
}

/* A job whose lease has run out may be another node's by now, so it must stop here. The kernel
 * keeps that time, since the keeper may be waiting for the database. Zero is at once. */
static void give_up_at(struct job_place *slot, int64_t when)
{
    if (!slot->is_given_up)
        clock_set_timer(slot->cancel, when);
    slot->is_given_up |= when <= clock_monotonic();
}

static void occupy(struct job_place *slot, const struct lease *lease, struct work *work)
{
    struct runner *runner = slot->runner;

    pthread_mutex_lock(&runner->lock);
    slot->is_given_up = false;
    give_up_at(slot, lease->expires);
    slot->lease = *lease;
    slot->work = work;
    swap_parked(runner, lease, &(struct lease){0}, &work->instance);
    pthread_mutex_unlock(&runner->lock);
}

static void vacate(struct job_place *slot, struct instance *instance)
{
    pthread_mutex_lock(&slot->runner->lock);
    if (instance->outputs >= 0)
        swap_parked(slot->runner, &(struct lease){0}, &slot->lease, instance);
    slot->lease = (struct lease){0};
    slot->work = NULL;
    pthread_mutex_unlock(&slot->runner->lock);
    instance_free(instance);
}

/* A cancelled job that has started still goes through its backend, to be disposed of. */
static bool work_or_cancel(struct work *work, const struct lease *lease, struct error *err)
{
    if (lease->is_cancelled && !lease->has_started)
        return settle_rejected(work, CODE_CANCELLED, CANCELLED_REASON, err);
    if (lease->is_cancelled)
        instance_reject(&work->instance, CODE_CANCELLED, CANCELLED_REASON);
    return work_on(work, err);
}

static void run_claimed(struct job_place *slot, const struct lease *lease)
{
    struct runner *runner = slot->runner;
    struct work work = {.gateway = runner->gateway,
                        .job = lease->job,
                        .claim = lease->claim,
                        .began = clock_monotonic(),
                        .assignment.cancel = slot->cancel,
                        .instance = instance_new()};
    struct error err;

    occupy(slot, lease, &work);
    if (!work_or_cancel(&work, lease, &err)) {
        log_error("job-postponed", &err, json_pack("{ss}", "job", work.job.text));
        while (!lease_give_back(runner->gateway->store, lease, TROUBLE_PAUSE_MS, &err) &&
               !runner->stopping)
            usleep(TROUBLE_PAUSE_MS * 1000);
    }
    vacate(slot, &work.instance);
    work_free(&work);
}

/* False once the runner is stopping. */
static bool await_job(struct runner *runner, struct lease *lease)
{
    for (;;) {
        uint64_t seen = wakeup_count(&runner->jobs_due);
        bool is_last_slot = runner->busy_count + 1 == runner->place_count - MAX_PARKED;
        struct error err;
        int64_t look_at;

        if (runner->stopping)
            return false;
        if (!lease_take(runner->gateway->store, &runner->node, is_last_slot, lease, &look_at,
                        &err)) {
            log_error("claim-failed", &err, NULL);
            usleep(TROUBLE_PAUSE_MS * 1000);
        } else if (lease->job.text[0]) {
            runner->busy_count++;
            return true;
        } else {
            wakeup_wait(&runner->jobs_due, seen, look_at);
        }
    }
}

static void *run_slot(void *argument)
{
    struct job_place *slot = argument;
    struct runner *runner = slot->runner;

    for (;;) {
        struct lease lease;

        pthread_mutex_lock(&runner->claiming);
        bool has_job = await_job(runner, &lease);

        pthread_mutex_unlock(&runner->claiming);
        if (!has_job)
            break;
        run_claimed(slot, &lease);
        runner->busy_count--;
        wakeup_signal(&runner->jobs_due); /* whoever is looking may no longer be the last */
    }
    runner->live_count--;
    return NULL;
}

static void enforce(struct job_place *place, const struct lease *kept)
{
    if (!kept->job.text[0] || strcmp(kept->job.text, place->lease.job.text) != 0 ||
        strcmp(kept->claim.text, place->lease.claim.text) != 0)
        return;
    place->is_given_up |= place->lease.expires < clock_monotonic();
    place->lease = *kept;
    if (place->cancel >= 0) {
        give_up_at(place, kept->is_cancelled ? 0 : kept->expires);
    } else if (kept->expires <= clock_monotonic()) {
        instance_free(&place->instance);
        place->instance = instance_new();
        place->lease = (struct lease){0};
    }
}

static bool keep_places(struct runner *runner, json_t **seen, struct error *err)
{
    pthread_mutex_lock(&runner->lock);
    for (size_t i = 0; i < runner->place_count; i++)
        runner->kept[i] = runner->places[i].lease;
    pthread_mutex_unlock(&runner->lock);
    bool is_well = leases_keep(runner->gateway->store, &runner->node, runner->kept,
                               runner->place_count, seen, err);

    pthread_mutex_lock(&runner->lock);
    for (size_t i = 0; i < runner->place_count; i++)
        enforce(&runner->places[i], &runner->kept[i]);
    pthread_mutex_unlock(&runner->lock);
    return is_well;
}

static void *run_keeper(void *argument)
{
    struct runner *runner = argument;
    AUTO_JSON json_t *seen = NULL;
    bool was_well = true;

    while (wakeup_wait(&runner->keeper_wakeup, 0, clock_monotonic() + KEEPER_TICK_MS)) {
        struct error err;
        bool is_well = keep_places(runner, &seen, &err);

        if (was_well && !is_well)
            log_error("lease-not-kept", &err, NULL);
        was_well = is_well;
    }
    return NULL;
}

static bool start_threads(struct runner *runner, struct error *err)
{
    for (size_t i = MAX_PARKED; i < runner->place_count; i++) {
        struct job_place *slot = &runner->places[i];

        if ((slot->cancel = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC)) < 0)
            return fail_errno(err, "make a timer");
        if ((errno = pthread_create(&slot->thread, NULL, run_slot, slot)))
            return fail_errno(err, "start a thread");
        runner->thread_count++;
        runner->live_count++;
    }
    if ((errno = pthread_create(&runner->keeper, NULL, run_keeper, runner)))
        return fail_errno(err, "start a thread");
    runner->has_keeper = true;
    return true;
}

static void ring(void *wakeup)
{
    wakeup_signal(wakeup);
}

bool runner_start(struct gateway *gateway, struct runner **out, struct error *err)
{
    struct member node;

    if (!member_read(&gateway->config, &node, err) || !leases_abandon(gateway->store, &node, err))
        return false;
    size_t count = MAX_PARKED + (node.runs_jobs ? gateway->config.slots : 0);
    struct runner *runner = *out = calloc(1, sizeof *runner + count * sizeof(struct job_place));

    if (!runner)
        return fail_memory(err);
    runner->gateway = gateway;
    runner->node = node;
    runner->place_count = count;
    runner->kept = calloc(count, sizeof *runner->kept);
    for (size_t i = 0; i < count; i++)
        runner->places[i] = (struct job_place){runner, .cancel = -1, .instance = instance_new()};
    runner->listener = (struct news_listener){.hear = ring, .context = &runner->jobs_due};
    news_listen(gateway->store, &runner->listener, JOBS_DUE);
    return (runner->kept || fail_memory(err)) && start_threads(runner, err);
}

static void give_up_overdue(struct runner *runner, int64_t began, int64_t grace_ms)
{
    int64_t now = clock_monotonic();

    pthread_mutex_lock(&runner->lock);
    for (size_t i = MAX_PARKED; i < runner->place_count; i++) {
        const struct work *work = runner->places[i].work;
        int64_t checking_since = work ? work->checking_since : 0;

        if (work && (now >= began + grace_ms ||
                     (checking_since && now >= MAX(began, checking_since) + CHECKS_GRACE_MS)))
            give_up_at(&runner->places[i], 0);
    }
    pthread_mutex_unlock(&runner->lock);
}

static void drain(struct runner *runner, int64_t grace_ms)
{
    int64_t began = clock_monotonic();

    runner->stopping = true;
    wakeup_signal(&runner->jobs_due);
    for (; runner->live_count; usleep(DRAIN_TICK_MS * 1000))
        give_up_overdue(runner, began, grace_ms);
    for (size_t i = 0; i < runner->thread_count; i++)
        pthread_join(runner->places[MAX_PARKED + i].thread, NULL);
}

void runner_stop(struct runner *runner, int64_t grace_ms)
{
    if (!runner)
        return;
    drain(runner, grace_ms);
    news_ignore(runner->gateway->store, &runner->listener);
    wakeup_close(&runner->keeper_wakeup);
    if (runner->has_keeper)
        pthread_join(runner->keeper, NULL);
    for (size_t i = 0; i < runner->place_count; i++) {
        instance_free(&runner->places[i].instance);
        close_fd(&runner->places[i].cancel);
    }
    free(runner->kept);
    free(runner);
}
