/* exchange.h: one request and its response, as a handler sees them.
 *
 * By the time a handler runs, the caller is authenticated and has one of the route's roles, the
 * target is decoded UTF-8 with no NUL, and the body is within its limit and has no unknown field.
 */
#pragma once

#include "server/http/response.h"
#include "server/http/target.h"
#include "server/http/waits.h"
#include "state/node/gateway.h"
#include "state/node/turns.h"
#include "state/store/blob.h"
#include "state/users/principal.h"

enum { ROUTE_MAX_PARAMS = 3 };

/* The parts of a service that only its handlers use. */
struct front {
    struct health *health;
    struct oidc *oidc;
    struct recorder *recorder;
    struct turns pages; /* for those that start workers */
    atomic_bool is_draining;
};

struct exchange {
    struct gateway *gateway;
    struct front *front;
    const struct site *site;
    const struct route *route;
    struct id id; /* in the log and in the response */
    bool is_head; /* the response's body will not be sent */
    /* The route is VIA_SESSION, and no Authorization header was sent. */
    bool is_browser;
    const char *idempotency_key; /* of a call that is made within another, in place of the header */
    struct principal caller;
    struct target target;
    const char *params[ROUTE_MAX_PARAMS]; /* the pattern's {parts}, in order */

    struct buffer text;       /* any body but an upload */
    json_t *json;             /* BODY_JSON: an object. BODY_FORM: an object of text */
    struct blob_draft upload; /* BODY_UPLOAD: all there, for blob_draft_finish */

    struct response response;
    json_t *problem; /* a handler that fails may set further members for the problem here */

    struct wait *wait; /* with which a handler may put its response off */
    json_t *memory;    /* for such a handler, from one call to the next */

    void *connection;
};

void exchange_free(struct exchange *exchange);

/* NULL if it was not sent. */
const char *exchange_header(const struct exchange *exchange, const char *name);

enum body_kind { BODY_NONE, BODY_JSON, BODY_TEXT, BODY_UPLOAD, BODY_FORM };

/* Beside a route's roles: a browser's session will do as the credential. A browser's request that
 * is not a GET must prove that it comes from one of our pages, and a refusal is a page too. */
enum { VIA_SESSION = 1 << 16 };

/* Beside a route's roles: the tenant must have room in its quota, as it must for any upload. */
enum { STORES = 1 << 17 };

/* False sends `err` as a problem. */
typedef bool handler_fn(struct exchange *exchange, struct error *err);

struct route {
    const char *method;  /* GET also serves HEAD */
    const char *pattern; /* "/v1/jobs/{id}". A last part written {name...} takes the rest */
    unsigned roles;      /* any one of them will do */
    handler_fn *handle;
    enum body_kind body;
    const char *const *fields; /* that a JSON body may have; NULL for none */
    const char *const *query;  /* the parameters that the target may have; NULL for none */
};
