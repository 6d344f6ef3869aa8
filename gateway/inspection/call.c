#include "inspection/call.h"

#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/socket.h>

#include "common/base/io.h"

/* How long past its own deadline the launcher may take to report. */
#define GRACE_MS (10 * SECOND_MS)
/* Less than this to read is not worth a file to spill to. */
#define SMALL_READS_BYTES (64 * KIB)

void inspector_close(struct inspector *inspector)
{
    launcher_stop(inspector->launcher);
    inspector->launcher = NULL;
}

struct handover {
    struct named_fd files[FRAME_MAX_FDS];
    size_t count, owned; /* the first `owned` were opened for this call */
};

static void handover_free(struct handover *handover)
{
    while (handover->owned)
        close_fd(&handover->files[--handover->owned].fd);
}

static bool hand_over(struct handover *handover, const struct named_fd *files, bool readonly,
                      struct error *err)
{
    for (; files && files->name; files++) {
        struct named_fd *slot = &handover->files[handover->count];

        if (handover->count == FRAME_MAX_FDS)
            return fail(err, "a request can carry at most %d files", FRAME_MAX_FDS);
        *slot = *files;
        if (readonly && !io_reopen_readonly(files->fd, &slot->fd, err))
            return false;
        handover->count++;
        handover->owned += readonly;
    }
    return true;
}

/* For a worker that checks files. Call it while `handover` has only those that it reads. */
static bool hand_over_spill(const struct inspector *inspector, const struct order *order,
                            struct handover *handover, struct error *err)
{
    uint64_t total = 0, size;

    for (size_t i = 0; i < handover->count; i++, total += size)
        if (!io_size(handover->files[i].fd, &size, err))
            return false;
    if (total < SMALL_READS_BYTES || !order->checks[0] || handover->count == FRAME_MAX_FDS)
        return true;
    struct named_fd *slot = &handover->files[handover->count];

    slot->name = REQUEST_SPILL;
    if (!io_scratch_file(inspector->scratch, &slot->fd, err))
        return false;
    handover->owned = ++handover->count;
    return true;
}

static bool names_encoding(const struct policy *policy)
{
    for (size_t i = 0; policy && i < policy->input_count; i++)
        if (policy->inputs[i].encoding)
            return true;
    return false;
}

static bool spawn_worker(const struct inspector *inspector, const struct order *order,
                         struct call *call, struct error *err)
{
    AUTO_CLOSE int channel = -1;
    AUTO_CLOSE int status = -1;

    if (!frame_channel(&call->channel, &channel, err) ||
        !frame_channel(&call->status, &status, err))
        return false;
    struct spawn spawn = {
        .worker = order->worker,
        .time_ms = order->time_ms ? order->time_ms : inspector->limits.worker_time,
        .memory_bytes = inspector->limits.worker_memory,
        .file_bytes = inspector->limits.worker_file_bytes,
        .names_encoding = names_encoding(order->policy),
        .status = status,
        .channel = channel,
        .folder = order->folder ? *order->folder : -1,
    };

    call->deadline = clock_monotonic() + (int64_t)spawn.time_ms + GRACE_MS;
    return launcher_spawn(inspector->launcher, &spawn, err);
}

void call_start(const struct inspector *inspector, const struct order *order, struct call *call)
{
    AUTO(handover_free) struct handover handover = {0};
    struct request request = {
        .operation = order->operation,
        .limits = inspector->limits,
        .policy = order->policy ? order->policy->document : NULL,
        .args = order->args,
    };

    *call = (struct call){.checks = order->checks,
                          .cancel = inspector->cancel,
                          .suspect = inspector->suspect,
                          .channel = -1,
                          .status = -1};
    snprintf(call->worker, sizeof call->worker, "%s", order->worker);
    call->started = hand_over(&handover, order->reads, true, &call->problem) &&
                    hand_over_spill(inspector, order, &handover, &call->problem) &&
                    hand_over(&handover, order->writes, false, &call->problem) &&
                    spawn_worker(inspector, order, call, &call->problem);
    /* If the worker is gone already, how it ended says more than the failed send. */
    if (call->started && !request_send(call->channel, &request, handover.files, handover.count,
                                       call->deadline, &call->problem))
        shutdown(call->channel, SHUT_WR);
}

void call_warm_up(const struct inspector *inspector, const char *worker)
{
    struct call call;

    call_start(inspector, &(struct order){worker, "status", .checks = NAMES(NULL)}, &call);
    close_fd(&call.channel);
    close_fd(&call.status);
}

void call_cancel(struct call *call)
{
    shutdown(call->status, SHUT_WR);
}

static bool ended_cleanly(const struct ending *ending, struct error *err)
{
    if (ending->kind == ENDING_NOT_STARTED)
        return fail(err, "%s", ending->reason);
    if (ending->kind == ENDING_TIMED_OUT)
        return fail(err, "it was stopped at its deadline (the limit workerTime)");
    if (ending->kind == ENDING_KILLED && ending->code == SIGSYS)
        return fail(err, "it was killed for a forbidden system call");
    if (ending->kind == ENDING_KILLED)
        return fail(err, "it crashed with signal %d", ending->code);
    if (ending->code == SPAWN_OUT_OF_MEMORY)
        return fail(err, "out of memory (the limit workerMemory)");
    return ending->code == 0 || fail(err, "it exited with code %d", ending->code);
}

/* Waits for `fd`, as far as the deadline. The launcher kills a worker whose call is closed. */
static bool is_still_wanted(const struct call *call, int fd, struct error *err)
{
    if (!call->cancel)
        return true;
    struct pollfd waits[] = {{*call->cancel, POLLIN, 0}, {fd, POLLIN, 0}};

    TEMP_FAILURE_RETRY(poll(waits, COUNT(waits), clock_until(call->deadline)));
    return !waits[0].revents || fail_as(err, ERROR_UNAVAILABLE, "it was called off");
}

/* An outage is ERROR_UNAVAILABLE, if the worker is what tells of it. */
static bool await(struct call *call, struct reply *reply, struct error *err)
{
    AUTO_FRAME struct frame frame = {0};
    struct error silence;

    if (!call->started)
        return fail(err, "%s", call->problem.text);
    if (!is_still_wanted(call, call->channel, err))
        return false;
    bool answered = frame_receive(call->channel, call->deadline, &frame, &silence);
    bool is_nonsense = !answered && silence.kind != ERROR_GONE;

    if (is_nonsense)
        call_cancel(call);
    if (!is_still_wanted(call, call->status, err) ||
        !spawn_receive_ending(call->status, call->deadline + GRACE_MS, &call->ending, err))
        return false;
    if (is_nonsense && call->ending.kind != ENDING_TIMED_OUT)
        return fail(err, "its reply is malformed: %s", silence.text);
    if (!ended_cleanly(&call->ending, err))
        return false;
    if (!answered)
        return fail(err, "it exited without a reply");
    return reply_decode(frame.body, call->checks, reply, err);
}

bool call_finish(struct call *call, struct reply *reply, struct error *err)
{
    bool finished = await(call, reply, err);

    close_fd(&call->channel);
    close_fd(&call->status);
    if (finished)
        return true;
    bool is_suspect = call_ended_by_its_work(call) ||
                      (call->ending.kind == ENDING_EXITED && err->kind != ERROR_UNAVAILABLE);

    error_set(err, ERROR_UNAVAILABLE, "the %s worker did not finish: %s", call->worker, err->text);
    if (is_suspect && call->suspect && !call->suspect->worker[0]) {
        memcpy(call->suspect->worker, call->worker, sizeof call->worker);
        call->suspect->fault = *err;
    }
    return false;
}

bool suspect_is_guilty(const struct inspector *inspector, const struct suspect *suspect)
{
    const char *checks[] = {strcmp(suspect->worker, "scan") == 0 ? CHECK_MALWARE : NULL, NULL};
    struct order control = {suspect->worker, "status", .checks = checks};
    AUTO_REPLY struct reply reply = {0};
    struct error ignored;

    return suspect->worker[0] && call_worker(inspector, &control, &reply, &ignored);
}

/* SIGKILL and SIGTERM come from outside. */
bool call_ended_by_its_work(const struct call *call)
{
    const struct ending *ending = &call->ending;

    return ending->kind == ENDING_TIMED_OUT ||
           (ending->kind == ENDING_EXITED && ending->code == SPAWN_OUT_OF_MEMORY) ||
           (ending->kind == ENDING_KILLED && ending->code != SIGKILL && ending->code != SIGTERM);
}

void call_abandon(struct call *call)
{
    AUTO_REPLY struct reply reply = {0};
    struct error ignored;

    call_cancel(call);
    if (!call_finish(call, &reply, &ignored))
        return;
}

bool call_worker(const struct inspector *inspector, const struct order *order, struct reply *reply,
                 struct error *err)
{
    struct call call;

    call_start(inspector, order, &call);
    return call_finish(&call, reply, err);
}
