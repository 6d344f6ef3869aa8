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

struct health;

/* Returns once the scanner has loaded its signatures, or failed to. From then on a thread probes
 * it, which is also what makes it notice new ones. */
MUST_USE bool health_start(const struct gateway *gateway, struct health **out, struct error *err);
void health_stop(struct health *health);

/* Never waits for the scanner. */
struct health_report health_check(struct health *health, struct gateway *gateway);
