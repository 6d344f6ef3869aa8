/* dispatch.h: from a request's head to its handler. Authentication, roles, limits and unknown
 * fields are all settled here, from the route's row, so that no handler can forget one. */
#pragma once

#include "server/http/exchange.h"

/* How a browser is served, on the routes that are VIA_SESSION. */
struct browser_front {
    handler_fn *authenticate; /* sets the caller, if the request has a live session */
    handler_fn *check_origin; /* refuses a forged request; a form has been read by then */
    bool (*refuse)(struct exchange *exchange, const struct error *cause, struct error *err);
};

struct site {
    const struct route *const *tables; /* ends with NULL; each table ends with a NULL method */
    const struct browser_front *browser;
    void (*note_refusal)(const struct exchange *exchange, const struct error *cause); /* or NULL */
};

/* The steps of a request, in order. The first finds its route and its caller. `declared` is the
 * Content-Length, or zero. */
MUST_USE bool dispatch_identify(const struct site *site, struct exchange *exchange,
                                const char *method, struct slice raw_target, struct error *err);
MUST_USE bool dispatch_admit(struct exchange *exchange, uint64_t declared, struct error *err);
MUST_USE bool dispatch_add_body(struct exchange *exchange, struct slice bytes, struct error *err);
MUST_USE bool dispatch_finish(struct exchange *exchange, struct error *err);
/* After a wait, during which the caller may have lost their credential or their role. */
MUST_USE bool dispatch_again(struct exchange *exchange, struct error *err);

/* Answers with `cause`, whichever step it came from. */
void dispatch_refuse(const struct site *site, struct exchange *exchange, const struct error *cause);
