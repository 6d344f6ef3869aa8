/* The steps of a request that may block, and the lane in which each takes its turn. */
#include <netdb.h>
#include <stdio.h>

#include "server/http/visit.h"
#include "state/node/log.h"

/* How many may run at once: checks of credentials, from everyone; a tenant's requests; and its
 * waits that were woken, of which one piece of news can bring thousands. */
enum { CHECKING_WIDTH = 16, TENANT_WIDTH = 64, WOKEN_WIDTH = 4 };

/* Is true, for an errand that goes on. */
static bool next_step(struct visit *visit, bool (*run)(void *visit), unsigned width,
                      const char *kind, const char *name)
{
    visit->errand.run = run;
    visit->errand.context = visit;
    visit->errand.width = width;
    snprintf(visit->errand.lane, sizeof visit->errand.lane, "%s %s", kind, name);
    return true;
}

/* Those with no credential have a lane for each route, so that nothing holds up a health check. */
static bool next_own_step(struct visit *visit, bool (*run)(void *visit))
{
    const struct exchange *exchange = &visit->exchange;

    return exchange->caller.roles
               ? next_step(visit, run, TENANT_WIDTH, "tenant", exchange->caller.tenant)
               : next_step(visit, run, TENANT_WIDTH, "route",
                           exchange->route ? exchange->route->pattern : "");
}

/* Is false, for an errand that has ended. The visit may be gone afterwards. */
static bool come_back(struct visit *visit)
{
    struct server *server = visit->server;
    struct MHD_Connection *connection = visit->exchange.connection;

    watch_credit(visit->watch, 0);
    visit->is_away = false;
    MHD_resume_connection(connection);
    server->away_count--;
    return false;
}

static bool fetch(void *context)
{
    struct visit *visit = context;
    const struct stream *stream = &visit->exchange.response.stream;
    struct error err;

    if (stream->read(stream->source, visit->fetched, SIZE_MAX, &visit->unsent, &err)) {
        visit->fetched += visit->unsent.len;
        visit->has_stream_ended = visit->unsent.len == 0;
    } else {
        log_error("response-cut", &err, NULL);
        visit->is_lost = true;
    }
    return come_back(visit);
}

static bool conclude(struct visit *visit)
{
    struct exchange *exchange = &visit->exchange;
    const struct stream *stream = &exchange->response.stream;

    if (!visit->is_refused && visit->wait.look_again_at) {
        wait_park(&visit->wait);
        return false;
    }
    if (visit->is_refused)
        dispatch_refuse(visit->server->site, exchange, &visit->refusal);
    visit->is_answered = true;
    return stream->source && stream->size && !exchange->is_head ? fetch(visit) : come_back(visit);
}

static bool look_again(void *context)
{
    struct visit *visit = context;

    visit->wait.look_again_at = 0;
    visit->is_refused = !dispatch_again(&visit->exchange, &visit->refusal);
    return conclude(visit);
}

static bool abandon(void *context)
{
    struct visit *visit = context;

    wait_end(&visit->wait);
    visit->is_lost = true;
    return come_back(visit);
}

void visit_wake(void *context, bool is_client_gone)
{
    struct visit *visit = context;

    next_step(visit, is_client_gone ? abandon : look_again, WOKEN_WIDTH, "woken",
              visit->exchange.caller.tenant);
    crew_send(visit->server->crew, &visit->errand);
}

static bool take_body(void *context)
{
    struct visit *visit = context;
    struct exchange *exchange = &visit->exchange;

    visit->is_refused =
        visit->is_refused ||
        !dispatch_add_body(exchange, buffer_slice(&visit->arrived), &visit->refusal) ||
        (visit->is_whole && !dispatch_finish(exchange, &visit->refusal));
    if (!visit->is_whole) {
        buffer_clear(&visit->arrived);
        return come_back(visit);
    }
    buffer_free(&visit->arrived);
    return conclude(visit);
}

/* An answer given here, before the body, also closes the connection. */
static bool admit(void *context)
{
    struct visit *visit = context;
    struct exchange *exchange = &visit->exchange;

    visit->is_refused = visit->is_refused ||
                        !dispatch_admit(exchange, visit->declared, &visit->refusal) ||
                        (exchange->caller.roles &&
                         !watch_trust(visit->watch, exchange->caller.tenant, &visit->refusal));
    if (visit->is_whole)
        return take_body(visit);
    if (visit->is_refused &&
        (visit->declared > DRAIN_MAX_BYTES || exchange_header(exchange, "Expect")))
        return conclude(visit);
    return come_back(visit);
}

/* A caller with no credential is known by address. An upload's body is not kept in memory. */
static bool take_ticket(struct visit *visit, struct error *err)
{
    const struct exchange *exchange = &visit->exchange;
    const struct principal *caller = &exchange->caller;
    const union MHD_ConnectionInfo *peer =
        MHD_get_connection_info(exchange->connection, MHD_CONNECTION_INFO_CLIENT_ADDRESS);
    char address[INET6_ADDRSTRLEN] = "unknown";

    if (!caller->roles && peer)
        getnameinfo(peer->client_addr, sizeof(struct sockaddr_in6), address, sizeof address, NULL,
                    0, NI_NUMERICHOST);
    struct demand demand = {
        .caller = !caller->roles         ? address
                  : caller->task.text[0] ? caller->task.text
                                         : caller->user.text,
        .tenant = caller->roles ? caller->tenant : NULL,
        .is_write = strcmp(exchange->route->method, "GET") != 0,
        .body_bytes = exchange->route->body == BODY_UPLOAD             ? 0
                      : exchange_header(exchange, "Transfer-Encoding") ? UINT64_MAX
                                                                       : visit->declared,
    };

    return throttle_enter(visit->server->throttle, &demand, &visit->ticket, err);
}

static bool identify(void *context)
{
    struct visit *visit = context;

    visit->is_identified = true;
    visit->is_refused = !dispatch_identify(visit->server->site, &visit->exchange, visit->method,
                                           slice_text(visit->raw_target), &visit->refusal) ||
                        !take_ticket(visit, &visit->refusal);
    return next_own_step(visit, admit);
}

bool visit_send_away(struct visit *visit)
{
    const struct exchange *exchange = &visit->exchange;
    struct server *server = visit->server;
    bool has_credential =
        exchange_header(exchange, "Authorization") || exchange_header(exchange, "Cookie");

    server->away_count++;
    if (server->is_closing) {
        server->away_count--;
        return false;
    }
    if (visit->is_identified || visit->is_refused)
        next_own_step(visit, visit->is_answered ? fetch : take_body);
    else
        next_step(visit, identify, CHECKING_WIDTH, "checking",
                  has_credential ? "someone" : "nobody");
    visit->is_away = true;
    watch_pause(visit->watch);
    MHD_suspend_connection(exchange->connection);
    crew_send(server->crew, &visit->errand);
    return true;
}
