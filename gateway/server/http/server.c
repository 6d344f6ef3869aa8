#include "server/http/server.h"

#include <netdb.h>
#include <strings.h>

#include "common/base/io.h"
#include "server/http/visit.h"

/* Room for connections that the watchdog has cut, and whose threads have not yet noticed. */
enum { SPARE_CONNECTIONS = 256 };
#define CONNECTION_MEMORY_BYTES (128 * KIB)
#define PEM_MAX_BYTES MIB
/* A client that is still sending misses an early answer, so this much of a refused body is read. */
#define DRAIN_MAX_BYTES (16 * MIB)

struct server {
    struct gateway *gateway;
    struct front *front;
    const struct site *site;
    struct MHD_Daemon *daemon;
    struct buffer certificate, key;
    struct watchdog *watchdog;
    struct throttle *throttle;
};

static void on_connection(void *context, struct MHD_Connection *connection, void **watch,
                          enum MHD_ConnectionNotificationCode change)
{
    const struct server *server = context;

    if (change == MHD_CONNECTION_NOTIFY_STARTED)
        *watch = watch_open(
            server->watchdog,
            MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd);
    else
        watch_close(TAKE(*watch));
}

static void *open_visit(void *context, const char *raw_target, struct MHD_Connection *connection)
{
    const struct server *server = context;
    struct visit *visit = calloc(1, sizeof *visit);

    if (visit) {
        visit->exchange = (struct exchange){server->gateway, server->front,
                                            .response = response_new(), .connection = connection};
        visit->raw_target = strndup(raw_target ? raw_target : "", TARGET_MAX_BYTES + 1);
        visit->began = clock_monotonic();
        visit->watch =
            MHD_get_connection_info(connection, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context;
    }
    return visit;
}

static void close_visit(void *context, struct MHD_Connection *connection, void **state,
                        enum MHD_RequestTerminationCode why)
{
    const struct server *server = context;
    struct visit *visit = TAKE(*state);

    (void)connection, (void)why;
    if (!visit)
        return;
    watch_await_request(visit->watch);
    throttle_leave(server->throttle, visit->allowance);
    exchange_free(&visit->exchange);
    free(visit->raw_target);
    free(visit);
}

/* The headers on which a proxy in front and this server must not disagree. */
struct header_counts {
    unsigned framing, host, authorization;
};

static enum MHD_Result count_header(void *context, enum MHD_ValueKind kind, const char *name,
                                    const char *value)
{
    struct header_counts *counts = context;

    (void)kind, (void)value;
    counts->framing +=
        !strcasecmp(name, "Content-Length") || !strcasecmp(name, "Transfer-Encoding");
    counts->host += !strcasecmp(name, "Host");
    counts->authorization += !strcasecmp(name, "Authorization");
    return MHD_YES;
}

static bool read_framing(const struct exchange *exchange, uint64_t *declared, struct error *err)
{
    const char *length = exchange_header(exchange, "Content-Length");
    const char *coding = exchange_header(exchange, "Transfer-Encoding");
    struct header_counts counts = {0};

    MHD_get_connection_values(exchange->connection, MHD_HEADER_KIND, count_header, &counts);
    if (counts.framing > 1 || (coding && strcasecmp(coding, "chunked") != 0) ||
        (length && !slice_to_u64(slice_text(length), declared)))
        return fail_as(err, ERROR_INVALID,
                       "the body's length is ambiguous: send one Content-Length, or chunks");
    if (counts.host != 1 || counts.authorization > 1)
        return fail_as(err, ERROR_INVALID, "send one Host header, and at most one Authorization");
    return true;
}

static enum MHD_Result answer(const struct server *server, struct visit *visit)
{
    if (visit->is_refused)
        dispatch_refuse(server->site, &visit->exchange, &visit->refusal);
    return visit_reply(visit);
}

/* A caller with no credential is known by address. */
static bool take_allowance(const struct server *server, struct visit *visit, struct error *err)
{
    const struct exchange *exchange = &visit->exchange;
    const struct principal *caller = &exchange->caller;
    const union MHD_ConnectionInfo *peer =
        MHD_get_connection_info(exchange->connection, MHD_CONNECTION_INFO_CLIENT_ADDRESS);
    char address[INET6_ADDRSTRLEN] = "unknown";

    if (!caller->roles && peer)
        getnameinfo(peer->client_addr, sizeof(struct sockaddr_in6), address, sizeof address, NULL,
                    0, NI_NUMERICHOST);
    const char *name = !caller->roles         ? address
                       : caller->task.text[0] ? caller->task.text
                                              : caller->user.text;

    if (!throttle_enter(server->throttle, name, strcmp(exchange->route->method, "GET") != 0,
                        &visit->allowance, err))
        return false;
    if (caller->roles)
        watch_trust(visit->watch);
    return true;
}

/* An answer given here, before the body, also closes the connection. */
static enum MHD_Result begin(const struct server *server, struct visit *visit, const char *method)
{
    struct exchange *exchange = &visit->exchange;
    uint64_t declared = 0;

    visit->has_begun = true;
    visit->is_refused = !id_new("req", &exchange->id, &visit->refusal) ||
                        !read_framing(exchange, &declared, &visit->refusal);
    if (visit->is_refused)
        return answer(server, visit);
    visit->is_refused = !dispatch_begin(server->site, exchange, method,
                                        slice_text(visit->raw_target), declared, &visit->refusal) ||
                        !take_allowance(server, visit, &visit->refusal);
    if (visit->is_refused && (declared > DRAIN_MAX_BYTES || exchange_header(exchange, "Expect")))
        return answer(server, visit);
    return MHD_YES;
}

static enum MHD_Result take_body(struct visit *visit, struct slice bytes)
{
    watch_credit(visit->watch, bytes.len);
    if (!visit->is_refused)
        visit->is_refused = !dispatch_add_body(&visit->exchange, bytes, &visit->refusal);
    else
        visit->drained += bytes.len;
    return visit->drained > DRAIN_MAX_BYTES ? MHD_NO : MHD_YES;
}

/* Called once for the head, once for each part of the body, and once at its end. */
static enum MHD_Result on_request(void *context, struct MHD_Connection *connection, const char *url,
                                  const char *method, const char *version, const char *bytes,
                                  size_t *len, void **state)
{
    const struct server *server = context;
    struct visit *visit = *state;
    struct slice part = slice_of(bytes, *len);

    (void)connection, (void)url, (void)version;
    if (!visit)
        return MHD_NO;
    if (!visit->has_begun)
        return begin(context, visit, method);
    *len = 0;
    if (part.len)
        return take_body(visit, part);
    watch_pause(visit->watch);
    if (!visit->is_refused)
        visit->is_refused = !dispatch_finish(server->site, &visit->exchange, &visit->refusal);
    return answer(context, visit);
}

static bool start_daemon(struct server *server, int socket, struct error *err)
{
    const struct config *config = &server->gateway->config;
    unsigned flags = MHD_USE_THREAD_PER_CONNECTION | MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_ITC;

    if (config->tls_key && !(io_read_path(config->tls_certificate, &server->certificate, err) &&
                             io_read_path(config->tls_key, &server->key, err)))
        return false;
    struct MHD_OptionItem options[] = {
        {MHD_OPTION_LISTEN_SOCKET, socket, NULL},
        {MHD_OPTION_CONNECTION_LIMIT, (intptr_t)config->limits.connections + SPARE_CONNECTIONS,
         NULL},
        {MHD_OPTION_CONNECTION_MEMORY_LIMIT, CONNECTION_MEMORY_BYTES, NULL},
        {config->tls_key ? MHD_OPTION_HTTPS_MEM_KEY : MHD_OPTION_END, 0,
         (void *)buffer_text(&server->key)},
        {MHD_OPTION_HTTPS_MEM_CERT, 0, (void *)buffer_text(&server->certificate)},
        {MHD_OPTION_HTTPS_PRIORITIES, 0, (void *)"NORMAL:-VERS-ALL:+VERS-TLS1.3:+VERS-TLS1.2"},
        {MHD_OPTION_END, 0, NULL},
    };

    server->daemon = MHD_start_daemon(flags | (config->tls_key ? MHD_USE_TLS : 0), 0, NULL, NULL,
                                      on_request, server, MHD_OPTION_URI_LOG_CALLBACK, open_visit,
                                      server, MHD_OPTION_NOTIFY_COMPLETED, close_visit, server,
                                      MHD_OPTION_NOTIFY_CONNECTION, on_connection, server,
                                      MHD_OPTION_ARRAY, options, MHD_OPTION_END);
    if (!server->daemon && config->tls_key)
        return fail_as(
            err, ERROR_INVALID,
            "cannot start TLS: %s and %s must be a PEM certificate and its unencrypted key",
            config->tls_certificate, config->tls_key);
    return server->daemon || fail(err, "cannot start the HTTP server");
}

bool server_start(struct gateway *gateway, struct front *front, const struct site *site, int socket,
                  struct server **out, struct error *err)
{
    struct server *server = malloc(sizeof *server);

    if (!server)
        return fail_memory(err);
    *server = (struct server){gateway,
                              front,
                              site,
                              NULL,
                              buffer_new(PEM_MAX_BYTES),
                              buffer_new(PEM_MAX_BYTES),
                              .throttle = throttle_new(&gateway->config.limits)};
    if (!(server->throttle || fail_memory(err)) ||
        !watchdog_start(&gateway->config.limits, &server->watchdog, err) ||
        !start_daemon(server, socket, err)) {
        server_stop(server);
        return false;
    }
    *out = server;
    return true;
}

void server_stop(struct server *server)
{
    if (!server)
        return;
    if (server->daemon)
        MHD_stop_daemon(server->daemon);
    watchdog_stop(server->watchdog);
    throttle_free(server->throttle);
    buffer_free(&server->certificate);
    buffer_free(&server->key);
    free(server);
}
