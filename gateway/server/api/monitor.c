#include "server/api/monitor.h"

#include <inttypes.h>

#include "server/api/openapi.h"
#include "server/health.h"
#include "state/audit/audit.h"
#include "state/jobs/job.h"

static bool show_liveness(struct exchange *exchange, struct error *err)
{
    return respond_json(&exchange->response, 200, json_pack("{sb}", "alive", true), err);
}

static bool show_readiness(struct exchange *exchange, struct error *err)
{
    struct health_report health = health_check(exchange->front->health);
    bool is_draining = exchange->front->is_draining, is_ready = !is_draining;
    AUTO_JSON json_t *parts = json_pack("{sb}", "draining", is_draining);

    for (enum part part = 0; part < PART_COUNT; part++) {
        is_ready &= health.is_well[part];
        if (!json_put(parts, part_name(part), json_boolean(health.is_well[part]), err))
            return false;
    }
    return json_put(parts, "ready", json_boolean(is_ready), err) &&
           respond_json(&exchange->response, is_ready ? 200 : 503, TAKE(parts), err);
}

static bool write_queue(struct store *store, struct buffer *out, struct error *err)
{
    AUTO_DB struct db *db = NULL;
    struct job_census jobs;

    if (!db_connect(store, &db, err) || !jobs_count(db, &jobs, err))
        return false;
    metrics_write_heading(out, "lazaret_jobs", "gauge", "Undecided jobs on all nodes, by state.");
    for (size_t i = 0; i <= JOB_HELD; i++)
        buffer_printf(out, "lazaret_jobs{state=\"%s\"} %" PRId64 "\n", job_state_names[i],
                      jobs.counts[i]);
    metrics_write_heading(out, "lazaret_queue_age_seconds", "gauge",
                          "How long the oldest admitted job has waited.");
    buffer_printf(out, "lazaret_queue_age_seconds %" PRId64 "\n",
                  jobs.oldest_admitted_at ? (clock_now() - jobs.oldest_admitted_at) / SECOND_MS
                                          : 0);
    return true;
}

static void write_health(const struct health_report *health, struct buffer *out)
{
    metrics_write_heading(out, "lazaret_part_up", "gauge", "Whether a part of this node works.");
    for (enum part part = 0; part < PART_COUNT; part++)
        buffer_printf(out, "lazaret_part_up{part=\"%s\"} %d\n", part_name(part),
                      health->is_well[part]);
    if (!health->signatures_updated_at)
        return;
    metrics_write_heading(out, "lazaret_signature_age_seconds", "gauge",
                          "The age of the malware signatures.");
    buffer_printf(out, "lazaret_signature_age_seconds %" PRId64 "\n",
                  (clock_now() - health->signatures_updated_at) / SECOND_MS);
}

/* The counters span all tenants, and move the moment that a job ends. */
static bool may_read_metrics(const struct exchange *exchange, struct error *err)
{
    const struct principal *caller = &exchange->caller;

    return exchange->gateway->config.public_metrics ||
           (caller->roles & (ROLE_ADMIN | ROLE_AUDITOR) &&
            strcmp(caller->tenant, OPERATOR_TENANT) == 0) ||
           fail_as(err, caller->roles ? ERROR_FORBIDDEN : ERROR_UNAUTHENTICATED,
                   "metrics are for an auditor or admin of the tenant operator");
}

static bool show_metrics(struct exchange *exchange, struct error *err)
{
    struct buffer *body = &exchange->response.body;

    if (!may_read_metrics(exchange, err))
        return false;
    struct health_report health = health_check(exchange->front->health);

    metrics_write(&exchange->gateway->metrics, body);
    write_health(&health, body);
    return (!health.is_well[PART_DATABASE] || write_queue(exchange->gateway->store, body, err)) &&
           respond_bytes(&exchange->response, 200, "text/plain; version=0.0.4", SLICE(""), err);
}

static bool show_description(struct exchange *exchange, struct error *err)
{
    json_t *document;

    return openapi_document(exchange->gateway->url, &document, err) &&
           respond_json(&exchange->response, 200, document, err);
}

const struct route monitor_routes[] = {
    {"GET", "/healthz", ROLE_ANYONE, show_liveness, BODY_NONE, NULL, NULL},
    {"GET", "/readyz", ROLE_ANYONE, show_readiness, BODY_NONE, NULL, NULL},
    {"GET", "/metrics", ROLE_ANYONE, show_metrics, BODY_NONE, NULL, NULL},
    {"GET", "/v1/openapi.json", ROLE_ANYONE, show_description, BODY_NONE, NULL, NULL},
    {0},
};
