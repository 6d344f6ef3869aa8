/* client.h: calling a gateway's API.
 *
 * The token goes to the one origin that the user named: no redirect is followed, a URL from a reply
 * is taken only for its path, and plain HTTP is for loopback alone. */
#pragma once

#include "common/base/json.h"

/* Borrows its text. */
struct client {
    const char *url;
    struct slice token;
    const char *ca_file; /* or NULL for the system's */
};

struct api_call {
    const char *method;
    const char *path;     /* "/v1/...", already encoded; or a whole URL that the gateway gave */
    const json_t *json;   /* the body, or else: */
    const char *type;     /* the type of a body that is read from */
    const int *body_file; /* this descriptor, to its end */
    const int *sink;      /* where a successful reply's bytes go, if they are not JSON */
    const char *idempotency_key; /* or NULL */
};

/* A problem comes back as an error of the matching kind. `*reply` is the parsed body, or the
 * problem, or NULL; the caller releases it whatever the result. */
MUST_USE bool client_call(const struct client *client, const struct api_call *call, json_t **reply,
                          struct error *err);
