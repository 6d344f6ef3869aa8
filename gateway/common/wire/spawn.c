#include "common/wire/spawn.h"

#include <stdio.h>

#include "common/base/clock.h"

/* These frames are small and their readers wait for them, so only a broken peer takes long. */
static int64_t soon(void)
{
    return clock_monotonic() + 10 * SECOND_MS;
}

bool spawn_send(int socket, const struct spawn *spawn, struct error *err)
{
    AUTO_JSON json_t *body =
        json_pack("{ss sI sI sI sb}", "worker", spawn->worker, "time", (json_int_t)spawn->time_ms,
                  "memory", (json_int_t)spawn->memory_bytes, "file", (json_int_t)spawn->file_bytes,
                  "encoding", spawn->names_encoding);
    int fds[] = {spawn->status, spawn->channel, spawn->folder};

    return frame_send(socket, body, fds, spawn->folder >= 0 ? 3 : 2, soon(), err);
}

bool spawn_decode(const struct frame *frame, struct spawn *out, struct error *err)
{
    if (frame->fd_count < 2 || !name_is_valid(json_get_text(frame->body, "worker")))
        return fail(err, "a spawn request is malformed");
    *out = (struct spawn){
        .worker = json_get_text(frame->body, "worker"),
        .time_ms = (uint64_t)json_get_int(frame->body, "time"),
        .memory_bytes = (uint64_t)json_get_int(frame->body, "memory"),
        .file_bytes = (uint64_t)json_get_int(frame->body, "file"),
        .names_encoding = json_get_bool(frame->body, "encoding"),
        .status = frame->fds[SPAWN_STATUS_INDEX],
        .channel = frame->fds[1],
        .folder = frame->fd_count > 2 ? frame->fds[2] : -1,
    };
    return true;
}

bool spawn_send_preparation(int socket, struct error *err)
{
    AUTO_JSON json_t *body = json_pack("{sb}", "prepare", true);

    return frame_send(socket, body, NULL, 0, soon(), err);
}

bool spawn_is_preparation(const struct frame *frame)
{
    return json_get_bool(frame->body, "prepare");
}

bool spawn_send_birth(int socket, const struct birth *birth, const struct error *problem,
                      struct error *err)
{
    AUTO_JSON json_t *body =
        problem ? json_pack("{so}", "problem",
                            json_visible(slice_text(problem->text), sizeof problem->text))
                : json_pack("{sb}", "outdated", birth->is_outdated);

    return frame_send(socket, body, &birth->pidfd, problem || birth->pidfd < 0 ? 0 : 1, soon(),
                      err);
}

bool spawn_receive_birth(int socket, bool has_child, struct birth *out, struct error *err)
{
    AUTO_FRAME struct frame frame = {0};

    if (!frame_receive(socket, clock_monotonic() + SECOND_MS, &frame, err))
        return fail(err, "it stopped or answered nonsense while starting");
    const char *problem = json_get_text(frame.body, "problem");

    if (problem || frame.fd_count != (has_child ? 1 : 0))
        return fail(err, "%s", problem ? problem : "it answered nonsense while starting");
    *out = (struct birth){.pidfd = has_child ? take_fd(&frame.fds[0]) : -1,
                          .is_outdated = json_get_bool(frame.body, "outdated")};
    return true;
}

bool spawn_send_ending(int socket, const struct ending *ending, struct error *err)
{
    AUTO_JSON json_t *body =
        json_pack("{si si sI so}", "kind", (int)ending->kind, "code", ending->code, "cpu",
                  (json_int_t)ending->cpu_ms, "reason",
                  json_visible(slice_text(ending->reason), sizeof ending->reason));

    return frame_send(socket, body, NULL, 0, soon(), err);
}

bool spawn_receive_ending(int socket, int64_t deadline, struct ending *out, struct error *err)
{
    AUTO_FRAME struct frame frame = {0};
    const char *reason;
    json_int_t cpu;
    int kind;

    if (!frame_receive(socket, deadline, &frame, err))
        return fail_within(err, "the launcher");
    if (json_unpack(frame.body, "{si si sI ss}", "kind", &kind, "code", &out->code, "cpu", &cpu,
                    "reason", &reason) != 0)
        return fail(err, "the launcher's report is malformed");
    out->kind = (enum ending_kind)kind;
    out->cpu_ms = (uint64_t)cpu;
    snprintf(out->reason, sizeof out->reason, "%s", reason);
    return true;
}
