#include "helpers/executor/watch.h"

#include <poll.h>
#include <signal.h>
#include <sys/pidfd.h>
#include <sys/wait.h>

#include "common/base/clock.h"
#include "common/base/io.h"

enum { METER_PERIOD_MS = 25 };
enum { WATCH_EXIT = STREAM_COUNT, WATCH_CANCEL, WATCH_COUNT };

/* The first byte on stdout is from start.py, before any of the job's code: the sandbox stands. */
static bool pump(struct watch *watch, size_t index, struct error *err)
{
    struct stream *stream = &watch->streams[index];
    uint8_t block[64 * KIB];
    ssize_t count = TEMP_FAILURE_RETRY(read(stream->pipe, block, sizeof block));

    if (count < 0)
        return fail_errno(err, "read the job's output");
    if (count == 0)
        close_fd(&stream->pipe);
    struct slice bytes = slice_of(block, (size_t)count);

    if (count && index == STREAM_OUT && !watch->meter.began) {
        bytes = slice_skip(bytes, 1);
        if (!meter_begin(&watch->meter, err))
            return false;
    }
    struct slice kept = slice_head(bytes, stream->room);

    watch->meter.log_bytes += bytes.len;
    stream->room -= kept.len;
    return io_write(stream->file, kept, err);
}

/* Waits for one round of events. `pidfd` may be -1. */
static bool step(struct watch *watch, int pidfd, int timeout, struct pollfd *events,
                 struct error *err)
{
    for (size_t i = 0; i < STREAM_COUNT; i++)
        events[i] = (struct pollfd){watch->streams[i].pipe, POLLIN, 0};
    events[WATCH_EXIT] = (struct pollfd){pidfd, POLLIN, 0};
    events[WATCH_CANCEL] = (struct pollfd){watch->handback, POLLIN, 0};
    if (TEMP_FAILURE_RETRY(poll(events, WATCH_COUNT, timeout)) < 0)
        return fail_errno(err, "poll");
    for (size_t i = 0; i < STREAM_COUNT; i++)
        if (events[i].revents && !pump(watch, i, err))
            return false;
    return true;
}

static bool await_end(struct watch *watch, struct error *err)
{
    AUTO_CLOSE int pidfd = pidfd_open(watch->runtime, 0);
    int64_t due = clock_monotonic() + METER_PERIOD_MS;
    struct pollfd events[WATCH_COUNT];

    if (pidfd < 0)
        return fail_errno(err, "watch the runtime");
    for (bool is_over = false; !is_over && !watch->meter.exceeded;) {
        if (!step(watch, pidfd, clock_until(due), events, err))
            return false;
        watch->cancelled = events[WATCH_CANCEL].revents;
        is_over = watch->cancelled || events[WATCH_EXIT].revents;
        if (!is_over && clock_until(due) > 0)
            continue;
        if (!meter_read(&watch->meter, err))
            return false;
        due = clock_monotonic() + METER_PERIOD_MS;
    }
    return true;
}

/* From process 1, a signal to -1 reaches exactly the rest of its own namespace. */
static bool end_everything(struct watch *watch, struct error *err)
{
    int status;

    if (getpid() != 1)
        return fail(err, "the executor is not in a process namespace of its own");
    kill(-1, SIGKILL);
    for (pid_t pid; (pid = (pid_t)TEMP_FAILURE_RETRY(waitpid(-1, &status, __WALL))) > 0;)
        if (pid == watch->runtime)
            watch->status = status;
    return true;
}

/* Never waits for the end of a pipe: the job may have sent its other end to the broker. */
static bool drain(struct watch *watch, struct error *err)
{
    struct pollfd events[WATCH_COUNT];

    do
        if (!step(watch, -1, 0, events, err))
            return false;
    while (events[STREAM_OUT].revents || events[STREAM_ERR].revents);
    return true;
}

/* No code of the job's has run, so whatever is on stderr came from the runtime. */
static bool fail_to_start(const struct watch *watch, struct error *err)
{
    char text[400] = "";

    if (pread(watch->streams[STREAM_ERR].file, text, sizeof text - 1, 0) < 0)
        return fail_errno(err, "the sandbox did not start");
    return fail(err, "the sandbox did not start (%.*s). `lazaret doctor` says what the host lacks",
                SLICE_ARGS(slice_trim(slice_text(text))));
}

bool watch_job(struct watch *watch, struct error *err)
{
    if (!await_end(watch, err) || !end_everything(watch, err) || !drain(watch, err) ||
        !meter_read(&watch->meter, err))
        return false;
    return watch->meter.began || watch->meter.exceeded || watch->cancelled ||
           fail_to_start(watch, err);
}
