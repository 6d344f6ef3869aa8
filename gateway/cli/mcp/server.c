#include "cli/mcp/server.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>

#include "common/base/io.h"
#include "common/mcp/protocol.h"
#include "common/net/peer.h"

#define MESSAGE_MAX_BYTES (16 * MIB)
enum { MAX_CALLS = 32 };

struct running_call {
    struct server *server;
    json_t *request; /* NULL if the place is free; only the main thread changes it */
    pthread_t thread;
    atomic_bool is_done, is_abandoned;
};

struct server {
    struct mcp_api api;
    pthread_mutex_t output;
    struct running_call calls[MAX_CALLS];
};

/* Takes `message` over. A client that has gone away also ends stdin, so a failure needs nothing. */
static void send_message(struct server *server, json_t *message)
{
    AUTO_BUFFER struct buffer line = buffer_new(GIB);
    AUTO_JSON json_t *owned = message;
    struct error err;

    if (!json_write(owned, &line, &err))
        return;
    buffer_add_byte(&line, '\n');
    pthread_mutex_lock(&server->output);
    if (!io_write(STDOUT_FILENO, buffer_slice(&line), &err))
        fprintf(stderr, "lazaret: %s\n", err.text);
    pthread_mutex_unlock(&server->output);
}

static void *run_call(void *argument)
{
    struct running_call *call = argument;
    AUTO_JSON json_t *response = protocol_answer(&call->server->api, call->request);

    if (response && !call->is_abandoned)
        send_message(call->server, TAKE(response));
    call->is_done = true;
    return NULL;
}

static void reap(struct running_call *call)
{
    if (call->request)
        pthread_join(call->thread, NULL);
    json_release(&call->request);
}

static bool start_call(struct server *server, json_t *request)
{
    for (struct running_call *call = server->calls; call < server->calls + MAX_CALLS; call++) {
        if (call->request && !call->is_done)
            continue;
        reap(call);
        *call = (struct running_call){server, .request = json_incref(request)};
        if (pthread_create(&call->thread, NULL, run_call, call) != 0)
            json_release(&call->request);
        return call->request;
    }
    return false;
}

/* The client no longer wants the answer. A job that the call submitted goes on. */
static void abandon(struct server *server, const json_t *id)
{
    for (struct running_call *call = server->calls; call < server->calls + MAX_CALLS; call++)
        if (json_equal(json_object_get(call->request, "id"), id))
            call->is_abandoned = true;
}

/* The response, if one is due at once. */
static json_t *handle(struct server *server, json_t *message)
{
    const json_t *method = json_object_get(message, "method");

    if (json_text_is(method, "notifications/cancelled"))
        abandon(server, json_object_get(json_object_get(message, "params"), "requestId"));
    if (!json_text_is(method, "tools/call") && json_array_size(message) == 0)
        return protocol_answer(&server->api, message);
    if (start_call(server, message))
        return NULL;
    return protocol_error(json_object_get(message, "id"), RPC_INTERNAL_ERROR,
                          "too many calls are under way");
}

static void take_line(struct server *server, const struct buffer *line)
{
    struct slice text = slice_trim(buffer_slice(line));
    AUTO_JSON json_t *message = NULL;
    json_t *response = NULL;
    struct error err;

    if (line->failed)
        response = protocol_error(NULL, RPC_PARSE_ERROR, "a message has at most 16 MiB");
    else if (text.len && !json_parse(text, &message, &err))
        response = protocol_error(NULL, RPC_PARSE_ERROR, err.text);
    else if (text.len)
        response = handle(server, message);
    if (response)
        send_message(server, response);
}

static bool call_gateway(const void *client, const struct mcp_call *call, json_t **reply,
                         struct error *err)
{
    struct api_call request = {call->method, call->path, call->json,
                               .idempotency_key = call->idempotency_key};

    return client_call(client, &request, reply, err);
}

bool mcp_serve(const struct client *client, struct error *err)
{
    struct server server = {{call_gateway, client}, .output = PTHREAD_MUTEX_INITIALIZER};
    AUTO_BUFFER struct buffer line = buffer_new(MESSAGE_MAX_BYTES);

    if (!peer_prepare(err))
        return false;
    for (int byte = 0; byte != EOF; buffer_clear(&line)) {
        while ((byte = getchar_unlocked()) != EOF && byte != '\n')
            buffer_add_byte(&line, (uint8_t)byte);
        take_line(&server, &line);
    }
    for (size_t i = 0; i < MAX_CALLS; i++)
        reap(&server.calls[i]);
    return !ferror(stdin) || fail(err, "cannot read stdin");
}
