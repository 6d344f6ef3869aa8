#include "jobs/runner.h"

#include <stdatomic.h>
#include <sys/eventfd.h>

#include "core/log.h"
#include "jobs/work.h"

enum { MAX_PARKED = 8 };
#define IDLE_MS (10 * SECOND_MS)
#define TROUBLE_PAUSE_MS SECOND_MS

/* A job's outputs, kept in memory until a collector works again. */
struct parked {
    struct id job; /* empty if the place is free */
    struct instance instance;
};

struct runner {
    struct gateway *gateway;
    atomic_bool stopping;
    int cancel;
    pthread_mutex_t parking_lock;
    struct parked parking[MAX_PARKED];
    size_t thread_count;
    pthread_t threads[];
};

/* Exchanges `*instance` with that in the place named `from`, and names the place `to`. */
static void swap_parked(struct runner *runner, const struct id *from, const struct id *to,
                        struct instance *instance)
{
    pthread_mutex_lock(&runner->parking_lock);
    for (struct parked *place = runner->parking; place < runner->parking + MAX_PARKED; place++) {
        if (strcmp(place->job.text, from->text) != 0)
            continue;
        struct instance other = place->instance;

        *place = (struct parked){*to, *instance};
        *instance = other;
        break;
    }
    pthread_mutex_unlock(&runner->parking_lock);
}

/* Sets `*due` to when the next job is due. If that is now, the job is claimed. */
static bool claim_next(struct work *work, int64_t *due, struct error *err)
{
    AUTO_JSON json_t *next = NULL;
    AUTO_JSON json_t *claimed = NULL;
    AUTO_DB struct db *db = NULL;

    if (!db_connect(work->gateway->store, &db, err) ||
        !db_one(db, &next, err,
                "SELECT id, due_at FROM jobs WHERE due_at IS NOT NULL AND claim IS NULL"
                " ORDER BY due_at LIMIT 1"))
        return false;
    db_release(&db);
    *due = next ? json_get_int(next, "due_at") : clock_now() + IDLE_MS;
    if (*due > clock_now())
        return true;
    if (!id_new("claim", &work->claim, err) || !db_begin(work->gateway->store, &db, err) ||
        !db_one(db, &claimed, err,
                "UPDATE jobs SET claim = $2 WHERE id = $1 AND claim IS NULL AND due_at <= $3"
                " RETURNING id",
                json_get_text(next, "id"), work->claim.text, clock_now()) ||
        !db_commit(db, err))
        return false;
    return slice_to_text(slice_text(json_get_text(claimed, "id")), work->job.text,
                         sizeof work->job.text) ||
           fail(err, "a job's id is malformed");
}

static bool drop_claim(const struct work *work, struct error *err)
{
    AUTO_DB struct db *db = NULL;

    return db_begin(work->gateway->store, &db, err) &&
           db_run(db, err, "UPDATE jobs SET claim = NULL, due_at = $3 WHERE id = $1 AND claim = $2",
                  work->job.text, work->claim.text, clock_now() + TROUBLE_PAUSE_MS) &&
           db_commit(db, err);
}

static void run_claimed(struct runner *runner, struct work *work)
{
    static const struct id nobody = {""};
    struct error err;

    swap_parked(runner, &work->job, &nobody, &work->instance);
    work->began = clock_monotonic();
    if (!work_on(work, &err)) {
        log_error("job-postponed", &err, json_pack("{ss}", "job", work->job.text));
        while (!drop_claim(work, &err) && !runner->stopping)
            usleep(TROUBLE_PAUSE_MS * 1000);
    }
    if (work->instance.outputs >= 0)
        swap_parked(runner, &nobody, &work->job, &work->instance);
    instance_free(&work->instance);
    work_free(work);
}

static void *run_slot(void *argument)
{
    struct runner *runner = argument;
    struct bell *bell = &runner->gateway->jobs_changed;

    for (uint64_t seen = bell_count(bell); !runner->stopping; seen = bell_count(bell)) {
        struct work work = {runner->gateway, .assignment.cancel = runner->cancel,
                            .instance = instance_new()};
        struct error err;
        int64_t due;

        if (!claim_next(&work, &due, &err)) {
            log_error("claim-failed", &err, NULL);
            due = clock_now() + TROUBLE_PAUSE_MS;
        }
        if (work.job.text[0])
            run_claimed(runner, &work);
        else
            bell_wait(bell, seen, clock_monotonic() + due - clock_now());
    }
    return NULL;
}

static bool free_old_claims(struct store *store, struct error *err)
{
    AUTO_DB struct db *db = NULL;

    return db_begin(store, &db, err) &&
           db_run(db, err, "UPDATE jobs SET claim = NULL, due_at = $1 WHERE due_at IS NOT NULL",
                  clock_now()) &&
           db_commit(db, err);
}

bool runner_start(struct gateway *gateway, struct runner **out, struct error *err)
{
    size_t slots = gateway->config.slots;

    if (!free_old_claims(gateway->store, err))
        return false;
    struct runner *runner = *out = calloc(1, sizeof *runner + slots * sizeof(pthread_t));

    if (!runner)
        return fail_memory(err);
    runner->gateway = gateway;
    for (size_t i = 0; i < MAX_PARKED; i++)
        runner->parking[i].instance = instance_new();
    if ((runner->cancel = eventfd(0, EFD_CLOEXEC)) < 0)
        return fail_errno(err, "eventfd");
    for (; runner->thread_count < slots; runner->thread_count++)
        if ((errno =
                 pthread_create(&runner->threads[runner->thread_count], NULL, run_slot, runner)))
            return fail_errno(err, "start a thread");
    return true;
}

void runner_stop(struct runner *runner, int64_t grace_ms)
{
    int64_t deadline = clock_now() + grace_ms;
    struct timespec until = {deadline / SECOND_MS, deadline % SECOND_MS * 1000000};

    if (!runner)
        return;
    runner->stopping = true;
    bell_ring(&runner->gateway->jobs_changed);
    for (size_t i = 0; i < runner->thread_count; i++) {
        if (pthread_timedjoin_np(runner->threads[i], NULL, &until) == 0)
            continue;
        eventfd_write(runner->cancel, 1);
        pthread_join(runner->threads[i], NULL);
    }
    for (size_t i = 0; i < MAX_PARKED; i++)
        instance_free(&runner->parking[i].instance);
    close_fd(&runner->cancel);
    free(runner);
}
