/* visit.h: one request, from its head to the last byte of the answer. Private to this folder.
 *
 * The HTTP library's threads only move bytes (server.c, reply.c). For each step that may block they
 * set the connection aside and send the visit to the crew (steps.c), and do not touch it until it
 * is back. */
#pragma once

#include <microhttpd.h>

#include "server/http/crew.h"
#include "server/http/dispatch.h"
#include "server/http/throttle.h"
#include "server/http/watchdog.h"

struct server {
    struct gateway *gateway;
    struct front *front;
    const struct site *site;
    struct MHD_Daemon *daemon;
    struct buffer certificate, key;
    struct watchdog *watchdog;
    struct throttle *throttle;
    struct crew *crew;
    struct waits *waits;
    atomic_size_t away_count;
    atomic_bool is_closing; /* no more visits go away */
};

struct visit {
    struct exchange exchange;
    struct server *server;
    struct watch *watch;
    struct ticket ticket;
    struct errand errand;
    struct wait wait;
    atomic_bool is_away;

    /* The request. */
    const char *method;
    char *raw_target;
    int64_t began;
    uint64_t declared, drained;
    struct buffer arrived; /* of the body, and not yet passed on */
    enum { AT_HEAD, AT_HEAD_AGAIN, IN_BODY } place;
    bool is_whole, is_identified;

    /* The answer. */
    bool is_refused, is_answered, is_lost;
    struct error refusal;
    struct slice unsent; /* of a stream */
    uint64_t fetched;
    bool has_stream_ended;
};

/* A client that is still sending misses an early answer, so this much of a refused body is read. */
#define DRAIN_MAX_BYTES (16 * MIB)

/* Sends the visit to the crew, for as many steps as can be taken with what has arrived, or for the
 * next part of its stream. False if the server is closing. */
MUST_USE bool visit_send_away(struct visit *visit);

/* For its wait, whose context is the visit. */
void visit_wake(void *context, bool is_client_gone);

/* Hands the exchange's response to the library. The visit outlives the sending, and still owns the
 * body. */
enum MHD_Result visit_reply(struct visit *visit);
