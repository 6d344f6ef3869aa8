#include "server/http/crew.h"

#include <pthread.h>
#include <string.h>

#include "common/base/clock.h"

#define IDLE_MS (2 * SECOND_MS)

STAILQ_HEAD(errands, errand);

/* It exists while one of its errands is ready or running. */
struct lane {
    LIST_ENTRY(lane) link;
    char name[LANE_NAME_BYTES];
    unsigned taken;
    struct errands queued;
};

struct crew {
    pthread_mutex_t lock;
    pthread_cond_t has_work, has_shrunk;
    LIST_HEAD(, lane) lanes;
    struct errands ready;
    size_t ready_count, idle_count, thread_count;
    bool is_stopping, has_leaver;
    pthread_t leaver; /* the last thread to end, which the next joins */
};

static struct lane *lane_named(struct crew *crew, const char *name)
{
    struct lane *lane;

    LIST_FOREACH (lane, &crew->lanes, link)
        if (strcmp(lane->name, name) == 0)
            return lane;
    if ((lane = calloc(1, sizeof *lane))) {
        memcpy(lane->name, name, LANE_NAME_BYTES);
        STAILQ_INIT(&lane->queued);
        LIST_INSERT_HEAD(&crew->lanes, lane, link);
    }
    return lane;
}

static void make_ready(struct crew *crew, struct errand *errand)
{
    STAILQ_INSERT_TAIL(&crew->ready, errand, link);
    crew->ready_count++;
}

/* With no memory for a lane, it runs in none. */
static void enter_lane(struct crew *crew, struct errand *errand)
{
    struct lane *lane = errand->counted_in = lane_named(crew, errand->lane);

    if (lane && lane->taken >= errand->width) {
        STAILQ_INSERT_TAIL(&lane->queued, errand, link);
        return;
    }
    if (lane)
        lane->taken++;
    make_ready(crew, errand);
}

static void leave_lane(struct crew *crew, struct lane *lane)
{
    struct errand *next = lane ? STAILQ_FIRST(&lane->queued) : NULL;

    if (next) {
        STAILQ_REMOVE_HEAD(&lane->queued, link);
        make_ready(crew, next);
    } else if (lane && --lane->taken == 0) {
        LIST_REMOVE(lane, link);
        free(lane);
    }
}

static void *work(void *argument);

/* For the errand that was made ready last. If no thread can be started, it waits for a busy one. */
static void find_hand(struct crew *crew)
{
    pthread_t thread;

    if (crew->ready_count <= crew->idle_count) {
        pthread_cond_signal(&crew->has_work);
    } else if (pthread_create(&thread, NULL, work, crew) == 0) {
        crew->thread_count++;
        crew->idle_count++;
    }
}

/* NULL if the thread is no longer needed. One always stays. */
static struct errand *await_errand(struct crew *crew)
{
    while (!crew->ready_count && !crew->is_stopping)
        if (!clock_await(&crew->has_work, &crew->lock, clock_monotonic() + IDLE_MS) &&
            crew->thread_count > 1)
            break;
    struct errand *errand = STAILQ_FIRST(&crew->ready);

    crew->idle_count--;
    if (errand) {
        STAILQ_REMOVE_HEAD(&crew->ready, link);
        crew->ready_count--;
    }
    return errand;
}

static void *work(void *argument)
{
    struct crew *crew = argument;

    pthread_mutex_lock(&crew->lock);
    for (struct errand *errand; (errand = await_errand(crew));) {
        struct lane *lane = errand->counted_in;

        pthread_mutex_unlock(&crew->lock);
        bool goes_on = errand->run(errand->context);

        pthread_mutex_lock(&crew->lock);
        size_t before = crew->ready_count;

        crew->idle_count++;
        leave_lane(crew, lane);
        if (goes_on)
            enter_lane(crew, errand);
        if (crew->ready_count == before + 2) /* this thread is the hand for one */
            find_hand(crew);
    }
    pthread_t earlier = crew->leaver;
    bool must_join = crew->has_leaver;

    crew->leaver = pthread_self();
    crew->has_leaver = true;
    crew->thread_count--;
    pthread_cond_signal(&crew->has_shrunk);
    pthread_mutex_unlock(&crew->lock);
    if (must_join)
        pthread_join(earlier, NULL);
    return NULL;
}

void crew_send(struct crew *crew, struct errand *errand)
{
    pthread_mutex_lock(&crew->lock);
    size_t before = crew->ready_count;

    enter_lane(crew, errand);
    if (crew->ready_count > before)
        find_hand(crew);
    pthread_mutex_unlock(&crew->lock);
}

bool crew_start(struct crew **out, struct error *err)
{
    AUTO_FREE struct crew *crew = calloc(1, sizeof *crew);
    pthread_t first;

    if (!crew)
        return fail_memory(err);
    STAILQ_INIT(&crew->ready);
    crew->thread_count = crew->idle_count = 1;
    if ((errno = pthread_create(&first, NULL, work, crew)))
        return fail_errno(err, "start a thread");
    *out = TAKE(crew);
    return true;
}

void crew_stop(struct crew *crew)
{
    if (!crew)
        return;
    pthread_mutex_lock(&crew->lock);
    crew->is_stopping = true;
    pthread_cond_broadcast(&crew->has_work);
    while (crew->thread_count)
        pthread_cond_wait(&crew->has_shrunk, &crew->lock);
    pthread_mutex_unlock(&crew->lock);
    pthread_join(crew->leaver, NULL);
    free(crew);
}
