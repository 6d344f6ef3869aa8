/* metrics.h: this process's counters. They hold numbers alone, and no label comes from a caller. */
#pragma once

#include <stdatomic.h>

#include "common/base/buffer.h"
#include "inspection/verdict.h"

enum job_stage { STAGE_QUEUE, STAGE_RUN, STAGE_COLLECT, STAGE_INSPECT, STAGE_COUNT };
enum { METRICS_BUCKETS = 12, METRICS_STATUS_CLASSES = 6 };

struct histogram {
    atomic_uint_fast64_t counts[METRICS_BUCKETS], sum_ms;
};

/* It starts zeroed. */
struct metrics {
    struct histogram stages[STAGE_COUNT];
    atomic_uint_fast64_t verdicts[OUTCOME_PASS + 1];
    atomic_uint_fast64_t responses[METRICS_STATUS_CLASSES];
};

void metrics_time_stage(struct metrics *metrics, enum job_stage stage, int64_t ms);
void metrics_count_verdict(struct metrics *metrics, enum outcome outcome);
void metrics_count_response(struct metrics *metrics, unsigned status);

/* In Prometheus's text format. */
void metrics_write(struct metrics *metrics, struct buffer *out);
void metrics_write_heading(struct buffer *out, const char *name, const char *type,
                           const char *help);
