/* throttle.h: how fast, and how many at once, each caller may ask. Each node counts for itself. */
#pragma once

#include "common/base/limits.h"

struct throttle;
struct allowance; /* one caller's */

/* Borrows `limits`. NULL if there is no memory. */
struct throttle *throttle_new(const struct limits *limits);
void throttle_free(struct throttle *throttle);

/* ERROR_BUSY names the limit. On success, throttle_leave must follow. */
MUST_USE bool throttle_enter(struct throttle *throttle, const char *caller, bool is_write,
                             struct allowance **out, struct error *err);
/* Ignores NULL. */
void throttle_leave(struct throttle *throttle, struct allowance *allowance);
