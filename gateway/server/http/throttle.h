/* throttle.h: how fast, and how many at once, each caller and tenant may ask. Each node
 * counts for itself. */
#pragma once

#include "common/base/limits.h"

struct throttle;
struct allowance; /* one caller's, or one tenant's */

/* Borrows `limits`. NULL if there is no memory. */
struct throttle *throttle_new(const struct limits *limits);
void throttle_free(struct throttle *throttle);

struct demand {
    const char *caller;
    const char *tenant; /* NULL for a caller with no credential */
    bool is_write;
    uint64_t body_bytes; /* that will be held in memory */
};

/* It starts zeroed. */
struct ticket {
    struct allowance *caller, *tenant;
    uint64_t weight;
};

/* ERROR_BUSY names the limit. throttle_leave may follow whatever the result. */
MUST_USE bool throttle_enter(struct throttle *throttle, const struct demand *demand,
                             struct ticket *out, struct error *err);
void throttle_leave(struct throttle *throttle, const struct ticket *ticket);
