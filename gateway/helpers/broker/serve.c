#include "helpers/broker/serve.h"

#include <poll.h>
#include <sys/socket.h>

#include "helpers/broker/forward.h"

#define CALL_MAX_BYTES (64 * KIB)
#define ANSWER_MAX_BYTES (128 * MIB)
/* Calls are served one at a time, so a stalled one must not hold up the next for long. */
#define PATIENCE_MS (5 * SECOND_MS)

struct broker {
    struct operations operations;
    struct upstream upstream;
    int control;
};

/* Up to the first line feed, or the end of the stream. */
static bool read_call(int connection, json_t **call, struct error *err)
{
    AUTO_BUFFER struct buffer text = buffer_new(CALL_MAX_BYTES);
    int64_t deadline = clock_monotonic() + PATIENCE_MS;
    uint8_t block[4 * KIB];
    struct slice line;

    for (bool is_whole = false; !is_whole;) {
        if (!frame_wait(connection, POLLIN, deadline, err))
            return false;
        ssize_t got = recv(connection, block, sizeof block, MSG_DONTWAIT);
        struct slice rest = slice_of(block, got < 0 ? 0 : (size_t)got);

        is_whole = slice_split(&rest, '\n', &line) || got <= 0;
        buffer_add(&text, line);
        if (text.failed)
            return fail(err, "a call has at most %zu bytes", CALL_MAX_BYTES);
    }
    return json_parse(buffer_slice(&text), call, err);
}

/* A job that does not take its answer only loses it. */
static void send_answer(int connection, const json_t *answer)
{
    AUTO_BUFFER struct buffer text = buffer_new(ANSWER_MAX_BYTES);
    int64_t deadline = clock_monotonic() + PATIENCE_MS;
    struct error ignored;

    if (!json_write(answer, &text, &ignored))
        return;
    buffer_add_byte(&text, '\n');
    for (struct slice rest = buffer_slice(&text);
         rest.len && frame_wait(connection, POLLOUT, deadline, &ignored);) {
        ssize_t sent = send(connection, rest.ptr, rest.len, MSG_DONTWAIT | MSG_NOSIGNAL);

        if (sent < 0 && errno != EAGAIN)
            return;
        rest = slice_skip(rest, sent < 0 ? 0 : (size_t)sent);
    }
}

/* Sends {key: value} to the gateway, and takes its word for whether to go on. */
static enum call_outcome ask(int control, const char *key, json_t *value, struct error *why)
{
    AUTO_JSON json_t *question = json_pack("{so}", key, value);
    AUTO_FRAME struct frame word = {0};

    if (!frame_send(control, question, NULL, 0, FRAME_NO_DEADLINE, why) ||
        !frame_receive(control, FRAME_NO_DEADLINE, &word, why))
        return CALL_REVOKED;
    enum call_outcome outcome = call_outcome_of(json_get_text(word.body, "outcome"));

    if (outcome != CALL_OK)
        error_set(why, ERROR_FORBIDDEN, "%s",
                  outcome == CALL_PAST_QUOTA ? "this job has used the operation's quota"
                                             : "this job may make no more calls");
    return outcome;
}

static enum call_outcome answer_call(struct broker *broker, int connection, json_t **answer,
                                     struct error *why)
{
    const struct broker_operation *operation;
    AUTO_JSON json_t *call = NULL;

    if (!read_call(connection, &call, why) ||
        !operations_check(&broker->operations, call, &operation, why))
        return CALL_INVALID;
    enum call_outcome permit = ask(broker->control, "call", json_incref(call), why);

    if (permit != CALL_OK)
        return permit;
    if (broker->upstream.settings)
        return forward(&broker->upstream, operation, json_object_get(call, "parameters"), answer,
                       why);
    *answer = json_pack("{si ss}", "status", 200, "body", operation->example);
    return CALL_OK;
}

/* The job hears last, so that it cannot end before the outcome is on record. */
static void serve_connection(struct broker *broker, int connection)
{
    AUTO_JSON json_t *answer = NULL;
    struct error why, ignored;
    enum call_outcome outcome = answer_call(broker, connection, &answer, &why);

    if (outcome != CALL_OK)
        answer = json_pack("{ss ss}", "error", call_outcome_names[outcome], "message", why.text);
    ask(broker->control, "outcome", json_string(call_outcome_names[outcome]), &ignored);
    send_answer(connection, answer);
}

bool broker_serve(void *state, const struct request *request, struct reply *reply,
                  struct error *err)
{
    struct broker broker = {.upstream.settings = json_object_get(request->args, "upstream")};

    (void)state, (void)reply;
    if (!operations_from_json(json_object_get(request->args, "broker"), &broker.operations, err) ||
        !request_file(request, "control", &broker.control, err) ||
        !request_file(request, "body", &broker.upstream.body, err))
        return false;
    for (;;) {
        AUTO_FRAME struct frame frame = {0};

        if (!frame_receive(broker.control, FRAME_NO_DEADLINE, &frame, err) || frame.fd_count != 1)
            return true;
        serve_connection(&broker, frame.fds[0]);
    }
}
