#include "cli/client/progress.h"

#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/eventfd.h>

#include "common/base/clock.h"

enum { FIRST_MS = 500, REDRAW_MS = 200 };
#define CLEAR_LINE "\r\x1B[K"

struct progress {
    _Atomic(const char *) activity;
    atomic_uint_fast64_t done, total;
    int stop;
    pthread_t thread;
};

static void draw(struct progress *progress, int64_t elapsed_ms)
{
    unsigned long long done = progress->done, total = progress->total;
    char amount[64] = "";

    if (total)
        snprintf(amount, sizeof amount, ", %llu of %llu MiB (%llu%%)", done / MIB, total / MIB,
                 done * 100 / total);
    else if (done)
        snprintf(amount, sizeof amount, ", %llu MiB", done / MIB);
    fprintf(stderr, CLEAR_LINE "%s%s, %lld s", progress->activity, amount,
            (long long)(elapsed_ms / SECOND_MS));
}

static void *redraw(void *argument)
{
    struct progress *progress = argument;
    struct pollfd stop = {progress->stop, POLLIN, 0};
    int64_t began = clock_monotonic();
    bool is_drawn = false;

    for (; poll(&stop, 1, is_drawn ? REDRAW_MS : FIRST_MS) == 0; is_drawn = true)
        draw(progress, clock_monotonic() - began);
    if (is_drawn)
        fputs(CLEAR_LINE, stderr);
    return NULL;
}

struct progress *progress_start(const char *activity)
{
    AUTO_FREE struct progress *progress =
        isatty(STDERR_FILENO) ? calloc(1, sizeof *progress) : NULL;

    if (!progress || (progress->stop = eventfd(0, EFD_CLOEXEC)) < 0)
        return NULL;
    progress->activity = activity;
    if (pthread_create(&progress->thread, NULL, redraw, progress) == 0)
        return TAKE(progress);
    close(progress->stop);
    return NULL;
}

void progress_activity(struct progress *progress, const char *activity)
{
    if (progress)
        progress->activity = activity;
}

void progress_bytes(struct progress *progress, uint64_t done, uint64_t total)
{
    if (progress) {
        progress->done = done;
        progress->total = total;
    }
}

void progress_stop(struct progress **progress)
{
    if (!*progress)
        return;
    eventfd_write((*progress)->stop, 1);
    pthread_join((*progress)->thread, NULL);
    close((*progress)->stop);
    free(TAKE(*progress));
}
