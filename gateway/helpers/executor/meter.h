/* meter.h: what a job has used, measured from outside it, against its budgets. */
#pragma once

#include "common/cgroup/cgroup.h"

struct meter {
    const json_t *budgets;
    const struct cgroup *cgroup;
    int64_t began;          /* zero until the sandbox stands */
    uint64_t cpu_ms;        /* since then */
    uint64_t cpu_before_ms; /* what the runtime took to start */
    uint64_t log_bytes;     /* the caller counts these */
    const char *exceeded;   /* the key of the first budget that ran out, or NULL */
};

/* Starts the clocks. */
MUST_USE bool meter_begin(struct meter *meter, struct error *err);
MUST_USE bool meter_read(struct meter *meter, struct error *err);
