#include "server/http/server.h"

#include <sched.h>
#include <strings.h>
#include <sys/param.h>

#include "common/base/io.h"
#include "server/http/visit.h"

/* Room for connections that the watchdog has cut, and that are not yet closed. */
enum { SPARE_CONNECTIONS = 256 };
enum { MOST_THREADS = 8, CLOSING_TICK_MS = 50 };
#define CONNECTION_MEMORY_BYTES (128 * KIB)
#define PEM_MAX_BYTES MIB
/* A body goes to the crew in parts of about this size. */
#define BODY_PART_BYTES (512 * KIB)

static int socket_of(struct MHD_Connection *connection)
{
    return MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
}

static void on_connection(void *context, struct MHD_Connection *connection, void **watch,
                          enum MHD_ConnectionNotificationCode change)
{
    const struct server *server = context;

    if (change == MHD_CONNECTION_NOTIFY_STARTED)
        *watch = watch_open(server->watchdog, socket_of(connection));
    else
        watch_close(TAKE(*watch));
}

static void *open_visit(void *context, const char *raw_target, struct MHD_Connection *connection)
{
    struct server *server = context;
    struct visit *visit = malloc(sizeof *visit);

    if (visit)
        *visit = (struct visit){
            .exchange = {server->gateway, server->front, .response = response_new(),
                         .wait = &visit->wait, .connection = connection},
            .server = server,
            .watch = MHD_get_connection_info(connection, MHD_CONNECTION_INFO_SOCKET_CONTEXT)
                         ->socket_context,
            .wait = {.room = server->waits,
                     .socket = socket_of(connection),
                     .wake = visit_wake,
                     .context = visit},
            .raw_target = strndup(raw_target ? raw_target : "", TARGET_MAX_BYTES + 1),
            .began = clock_monotonic(),
            .arrived = buffer_new(BODY_PART_BYTES + CONNECTION_MEMORY_BYTES),
        };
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
    throttle_leave(server->throttle, &visit->ticket);
    wait_end(&visit->wait);
    exchange_free(&visit->exchange);
    buffer_free(&visit->arrived);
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

static enum MHD_Result send_away(struct visit *visit)
{
    return visit_send_away(visit) ? MHD_YES : MHD_NO;
}

/* With no body to come, the head waits for the last call, and all goes to the crew at once. */
static enum MHD_Result take_head(struct visit *visit, const char *method)
{
    struct exchange *exchange = &visit->exchange;

    visit->method = method;
    visit->is_refused = !id_new("req", &exchange->id, &visit->refusal) ||
                        !read_framing(exchange, &visit->declared, &visit->refusal);
    if (visit->is_refused) {
        dispatch_refuse(visit->server->site, exchange, &visit->refusal);
        return visit_reply(visit);
    }
    bool has_body = visit->declared || exchange_header(exchange, "Transfer-Encoding");

    visit->place = has_body ? AT_HEAD_AGAIN : IN_BODY;
    return has_body ? send_away(visit) : MHD_YES;
}

static enum MHD_Result take_part(struct visit *visit, struct slice bytes)
{
    watch_credit(visit->watch, bytes.len);
    if (visit->is_refused)
        return (visit->drained += bytes.len) > DRAIN_MAX_BYTES ? MHD_NO : MHD_YES;
    buffer_add(&visit->arrived, bytes);
    if (visit->arrived.failed)
        return MHD_NO;
    return visit->arrived.len >= BODY_PART_BYTES ? send_away(visit) : MHD_YES;
}

/* Called for the head, for each part of the body, and at its end. A call for the head or the end
 * that sends the visit away is repeated when it is back. */
static enum MHD_Result on_request(void *context, struct MHD_Connection *connection, const char *url,
                                  const char *method, const char *version, const char *bytes,
                                  size_t *len, void **state)
{
    struct visit *visit = *state;
    struct slice part = slice_of(bytes, *len);

    (void)context, (void)url, (void)version;
    if (!visit)
        return MHD_NO;
    /* The library goes on through the chunks that it has read. They stay with it. */
    if (MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_SUSPENDED)->suspended ||
        visit->is_away)
        return MHD_YES;
    if (visit->is_answered)
        return visit_reply(visit);
    if (visit->is_lost)
        return MHD_NO;
    if (visit->place == AT_HEAD)
        return take_head(visit, method);
    if (visit->place == AT_HEAD_AGAIN) {
        visit->place = IN_BODY;
        return MHD_YES;
    }
    *len = 0;
    if (part.len)
        return take_part(visit, part);
    visit->is_whole = true;
    return send_away(visit);
}

static intptr_t count_threads(void)
{
    cpu_set_t cpus = {0};

    sched_getaffinity(0, sizeof cpus, &cpus);
    return MIN(MAX(CPU_COUNT(&cpus), 2), MOST_THREADS);
}

static bool start_daemon(struct server *server, int socket, struct error *err)
{
    const struct config *config = &server->gateway->config;
    unsigned flags = MHD_USE_EPOLL_INTERNAL_THREAD | MHD_ALLOW_SUSPEND_RESUME;
    uint64_t most = config->limits.connections + config->limits.open_requests + SPARE_CONNECTIONS;

    if (config->tls_key && !(io_read_path(config->tls_certificate, &server->certificate, err) &&
                             io_read_path(config->tls_key, &server->key, err)))
        return false;
    struct MHD_OptionItem options[] = {
        {MHD_OPTION_LISTEN_SOCKET, socket, NULL},
        {MHD_OPTION_CONNECTION_LIMIT, (intptr_t)most, NULL},
        {MHD_OPTION_THREAD_POOL_SIZE, count_threads(), NULL},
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
        !crew_start(&server->crew, err) || !waits_start(gateway->store, &server->waits, err) ||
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
    /* The library cannot stop while a visit is away. The last tick lets their answers go out. */
    server->is_closing = true;
    bool was_busy = server->away_count;

    waits_close(server->waits);
    while (was_busy) {
        was_busy = server->away_count;
        usleep(CLOSING_TICK_MS * 1000);
    }
    if (server->daemon)
        MHD_stop_daemon(server->daemon);
    crew_stop(server->crew);
    waits_free(server->waits);
    watchdog_stop(server->watchdog);
    throttle_free(server->throttle);
    buffer_free(&server->certificate);
    buffer_free(&server->key);
    free(server);
}
