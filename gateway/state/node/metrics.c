#include "state/node/metrics.h"

#include <inttypes.h>

#include "common/base/decimal.h"

static const char *const stage_names[STAGE_COUNT] = {"queue", "run", "collect", "inspect"};

/* The last bucket has no bound. */
static const int64_t bounds_ms[METRICS_BUCKETS - 1] = {10,   25,   50,    100,   250,   500,
                                                       1000, 5000, 15000, 60000, 300000};

void metrics_time_stage(struct metrics *metrics, enum job_stage stage, int64_t ms)
{
    size_t bucket = 0;

    while (bucket < COUNT(bounds_ms) && ms > bounds_ms[bucket])
        bucket++;
    metrics->stages[stage].counts[bucket]++;
    metrics->stages[stage].sum_ms += ms > 0 ? (uint64_t)ms : 0;
}

void metrics_count_verdict(struct metrics *metrics, enum outcome outcome)
{
    metrics->verdicts[outcome]++;
}

void metrics_count_response(struct metrics *metrics, unsigned status)
{
    metrics->responses[status / 100 % METRICS_STATUS_CLASSES]++;
}

void metrics_write_heading(struct buffer *out, const char *name, const char *type, const char *help)
{
    buffer_printf(out, "# HELP %s %s\n# TYPE %s %s\n", name, help, name, type);
}

static void write_histogram(struct histogram *histogram, const char *stage, struct buffer *out)
{
    uint64_t total = 0;

    for (size_t i = 0; i < METRICS_BUCKETS; i++) {
        struct decimal_text bound =
            i < COUNT(bounds_ms) ? decimal_format(bounds_ms[i], 3) : (struct decimal_text){"+Inf"};

        total += histogram->counts[i];
        buffer_printf(out, "lazaret_stage_seconds_bucket{stage=\"%s\",le=\"%s\"} %" PRIu64 "\n",
                      stage, bound.text, total);
    }
    buffer_printf(out, "lazaret_stage_seconds_sum{stage=\"%s\"} %s\n", stage,
                  decimal_format((int64_t)histogram->sum_ms, 3).text);
    buffer_printf(out, "lazaret_stage_seconds_count{stage=\"%s\"} %" PRIu64 "\n", stage, total);
}

void metrics_write(struct metrics *metrics, struct buffer *out)
{
    metrics_write_heading(out, "lazaret_stage_seconds", "histogram",
                          "Time that jobs spent in each stage.");
    for (size_t i = 0; i < STAGE_COUNT; i++)
        write_histogram(&metrics->stages[i], stage_names[i], out);
    metrics_write_heading(out, "lazaret_verdicts_total", "counter", "Inspections, by outcome.");
    for (size_t i = 0; i < COUNT(metrics->verdicts); i++)
        buffer_printf(out, "lazaret_verdicts_total{outcome=\"%s\"} %" PRIu64 "\n", outcome_names[i],
                      (uint64_t)metrics->verdicts[i]);
    metrics_write_heading(out, "lazaret_responses_total", "counter",
                          "HTTP responses, by class of status.");
    for (size_t i = 2; i < METRICS_STATUS_CLASSES; i++)
        buffer_printf(out, "lazaret_responses_total{status=\"%zuxx\"} %" PRIu64 "\n", i,
                      (uint64_t)metrics->responses[i]);
}
