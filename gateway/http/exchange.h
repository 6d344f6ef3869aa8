/* exchange.h: one request and its response, as a handler sees them.
 *
 * By the time a handler runs, the caller is authenticated and has one of the route's roles, the
 * target is decoded UTF-8 with no NUL, and the body is within its limit and has no unknown field.
 */
#pragma once

#include "auth/principal.h"
#include "core/gateway.h"
#include "http/response.h"
#include "http/target.h"
#include "store/blob.h"

enum { ROUTE_MAX_PARAMS = 3 };

struct exchange {
    struct gateway *gateway;
    const struct route *route;
    struct id id; /* in the log and in the response */
    bool is_head; /* the response's body will not be sent */
    struct principal caller;
    struct target target;
    const char *params[ROUTE_MAX_PARAMS]; /* the pattern's {parts}, in order */

    struct buffer text;       /* BODY_TEXT and BODY_JSON */
    json_t *json;             /* BODY_JSON: an object */
    struct blob_draft upload; /* BODY_UPLOAD: all there, for blob_draft_finish */

    struct response response;
    json_t *problem; /* a handler that fails may set further members for the problem here */

    void *connection;
};

/* NULL if it was not sent. */
const char *exchange_header(const struct exchange *exchange, const char *name);

enum body_kind { BODY_NONE, BODY_JSON, BODY_TEXT, BODY_UPLOAD };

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
