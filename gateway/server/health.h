/* health.h: whether this node could take a job through now.
 *
 * Anyone may ask, so the answer is fixed words, and the probes run at most once in a while. Why one
 * failed goes to the log. */
#pragma once

#include "state/node/gateway.h"

struct health_report {
    bool database, disk, scanner;
    int64_t signatures_updated_at; /* zero if unknown, or for the test set */
};

/* NULL if there is no memory. */
struct health *health_new(void);
void health_free(struct health *health);

struct health_report health_check(struct health *health, struct gateway *gateway);
