#include "inspection/call.h"

#include <signal.h>
#include <stdio.h>
#include <sys/socket.h>

#include "common/base/io.h"

/* How long past its own deadline the launcher may take to report. */
#define GRACE_MS (10 * SECOND_MS)

void inspector_close(struct inspector *inspector)
{
    launcher_stop(inspector->launcher);
    inspector->launcher = NULL;
}

struct handover {
    struct named_fd files[FRAME_MAX_FDS];
    size_t count, owned; /* the first `owned` are read-only copies */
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

    *call = (struct call){.checks = order->checks, .channel = -1, .status = -1};
    snprintf(call->worker, sizeof call->worker, "%s", order->worker);
    call->started = hand_over(&handover, order->reads, true, &call->problem) &&
                    hand_over(&handover, order->writes, false, &call->problem) &&
                    spawn_worker(inspector, order, call, &call->problem);
    /* If the worker is gone already, how it ended says more than the failed send. */
    if (call->started && !request_send(call->channel, &request, handover.files, handover.count,
                                       call->deadline, &call->problem))
        shutdown(call->channel, SHUT_WR);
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

static bool await(struct call *call, struct reply *reply, struct error *err)
{
    AUTO_FRAME struct frame frame = {0};
    struct error silence;

    if (!call->started)
        return fail(err, "%s", call->problem.text);
    bool answered = frame_receive(call->channel, call->deadline, &frame, &silence);
    bool is_nonsense = !answered && silence.kind != ERROR_GONE;

    if (is_nonsense)
        call_cancel(call);
    if (!spawn_receive_ending(call->status, call->deadline + GRACE_MS, &call->ending, err))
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
    return finished || fail_as(err, ERROR_UNAVAILABLE, "the %s worker did not finish: %s",
                               call->worker, err->text);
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
