/* engine.h: calls to the Docker Engine API, which Podman serves too.
 *
 * The gateway opens the engine's socket and hands over the connections. The engine is believed
 * about its containers. It is called with the newest version that it offers, since an older one
 * could hide a setting. */
#pragma once

#include "common/net/peer.h"
#include "common/wire/request.h"

#define PODMAN_API "/v4.0.0/libpod"

/* It starts zeroed. */
struct engine {
    int sockets[2];
    struct peer *peer;
    struct buffer target, body;
    char version[16]; /* such as "/v1.41" */
};

#define AUTO_ENGINE AUTO(engine_free)
void engine_free(struct engine *engine);
MUST_USE bool engine_open(const struct request *request, struct engine *out, struct error *err);

/* Appends `fixed`, then `value` percent-encoded, to the next request's target. */
void engine_aim(struct engine *engine, const char *fixed, const char *value);
/* Sends a request to that target, under the engine's version unless it starts with PODMAN_API. Any
 * status but 2xx, 304 and 404 is a failure, with the engine's own words. */
MUST_USE bool engine_call(struct engine *engine, struct peer_request request, bool *found,
                          struct error *err);
/* The same for a GET of JSON. `*out` is NULL after a 404. */
MUST_USE bool engine_get(struct engine *engine, json_t **out, struct error *err);
