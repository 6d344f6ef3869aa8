/* health.h: whether this node could take a job through now.
 *
 * Anyone may ask, so the answer is fixed words, and the probes run at most once in a while. Why one
 * failed goes to the log. */
#pragma once

#include "state/node/gateway.h"

enum part { PART_DATABASE, PART_BLOBS, PART_DISK, PART_LAUNCHER, PART_SCANNER, PART_COUNT };
const char *part_name(enum part part);

struct health_report {
    bool is_well[PART_COUNT];
    int64_t signatures_updated_at; /* zero if unknown, or for the test set */
};

struct health;

/* Returns once the scanner has loaded its signatures, or failed to. From then on it is probed,
 * which is also what makes it notice new ones, and a launcher that does not answer is replaced.
 * `*out` needs health_stop whatever the result. */
MUST_USE bool health_start(const struct gateway *gateway, struct health **out, struct error *err);
void health_stop(struct health *health);

/* Waits two seconds at most: a part that is slower than that is not well. */
struct health_report health_check(struct health *health);
