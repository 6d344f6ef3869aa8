/* engine.h: calls to the Docker Engine API, which Podman serves too.
 *
 * The gateway opens the engine's socket and hands over the connections. The engine is believed
 * about its containers. Paths carry no version, which gives the engine's newest. */
#pragma once

#include "common/net/peer.h"
#include "common/wire/request.h"

/* It starts zeroed. */
struct engine {
    int sockets[2];
    struct peer *peer;
    struct buffer target, body;
};

#define AUTO_ENGINE AUTO(engine_free)
void engine_free(struct engine *engine);
MUST_USE bool engine_open(const struct request *request, struct engine *out, struct error *err);

/* Appends `fixed`, then `value` percent-encoded, to the next request's target. */
void engine_aim(struct engine *engine, const char *fixed, const char *value);
/* Sends a request to that target. Any status but 2xx, 304 and 404 is a failure. */
MUST_USE bool engine_call(struct engine *engine, struct peer_request request, bool *found,
                          struct error *err);
/* The same for a GET of JSON. `*out` is NULL after a 404. */
MUST_USE bool engine_get(struct engine *engine, json_t **out, struct error *err);
