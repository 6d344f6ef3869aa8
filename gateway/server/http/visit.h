/* visit.h: one request, as the HTTP library takes it from its head to the last byte of the answer.
 * Private to server.c and reply.c. */
#pragma once

#include <microhttpd.h>

#include "server/http/dispatch.h"
#include "server/http/throttle.h"
#include "server/http/watchdog.h"

struct visit {
    struct exchange exchange;
    struct watch *watch;
    struct allowance *allowance;
    char *raw_target;
    int64_t began;
    bool has_begun, is_refused;
    struct error refusal;
    uint64_t drained;
};

/* Hands the exchange's response to the library. The visit outlives the sending, and still owns the
 * body. */
enum MHD_Result visit_reply(struct visit *visit);
