#include "backends/pull.h"

#include <poll.h>

#include "backends/type.h"
#include "state/audit/audit.h"
#include "state/node/log.h"

enum { DISPOSE_TRIES = 3, DISPOSE_PAUSE_MS = 250 };

#define AUTO_PULL AUTO(pull_free)

static void pull_free(struct pull *pull)
{
    json_release(&pull->settings);
}

static const char *order_field(const struct assignment *job, const char *field)
{
    return json_get_text(json_object_get(job->source, "pull"), field);
}

/* Rejects the instance if its backend has gone from the configuration. */
static bool pull_open(const struct assignment *job, struct instance *instance, struct pull *out,
                      struct error *err)
{
    const struct config *config = &job->gateway->config;
    const char *backend = order_field(job, "backend");

    *out = (struct pull){job, job->inspector, .instance = instance, .backend = backend,
                         .ref = order_field(job, "ref")};
    if (!pull_type_of(config, backend, &out->type, err))
        return instance_reject(instance, CODE_BACKEND_UNAVAILABLE, "%s", err->text);
    return pull_settings(config, backend, out->type, &out->settings, err) &&
           json_put(out->settings, "ref", json_string(out->ref), err) &&
           json_put(out->settings, "task", json_string(job->task), err);
}

static bool produce(const struct assignment *job, struct instance *instance, struct error *err)
{
    AUTO_PULL struct pull pull = {0};

    return pull_open(job, instance, &pull, err) && (instance->code || pull.type->stop(&pull, err));
}

static bool collect(const struct assignment *job, struct instance *instance, struct snapshot *out,
                    struct error *err)
{
    AUTO_PULL struct pull pull = {0};

    if (!pull_open(job, instance, &pull, err) ||
        (!instance->code && !pull.type->collect(&pull, out, err)))
        return false;
    if (instance->code || !json_get_bool(out->collection.data, "changed"))
        return true;
    snapshot_free(out);
    return instance_reject(instance, CODE_OUTPUTS_CHANGED,
                           "its files changed while they were being collected. Stop their writer "
                           "first");
}

/* Outputs that were never read are left for another job to pull. An upload cannot be used twice. */
static bool should_dispose(const struct assignment *job, const struct instance *instance)
{
    static const char *const unread[] = {CODE_NO_REFERENCE, CODE_OUTPUTS_CHANGED,
                                         CODE_BACKEND_UNAVAILABLE, CODE_PULL_FAILED, NULL};

    return strcmp(order_field(job, "backend"), UPLOAD_BACKEND) == 0 ||
           (instance->producer && (!instance->code || names_find(unread, instance->code) < 0));
}

static bool try_disposal(const struct assignment *job, json_t *producer, struct error *err)
{
    AUTO(instance_free) struct instance own = instance_new();
    AUTO_PULL struct pull pull = {0};

    own.producer = json_incref(producer);
    if (!pull_open(job, &own, &pull, err) ||
        (!own.code && !json_get_bool(pull.settings, "keep") && !pull.type->dispose(&pull, err)))
        return false;
    return !own.code || strcmp(own.code, CODE_NO_REFERENCE) == 0 || fail(err, "%s", own.reason);
}

static bool record_leftover(const struct assignment *job, const struct error *cause,
                            struct error *err)
{
    struct audit_event event = {job->tenant, "left-behind", ACTOR_GATEWAY, job->job};
    const char *backend = order_field(job, "backend");
    AUTO_DB struct db *db = NULL;

    log_info("left-behind", json_pack("{ss ss}", "job", job->job, "backend", backend));
    return db_begin(job->gateway->store, &db, err) &&
           audit_record(db, &event,
                        json_pack("{ss ss so}", "backend", backend, "ref", order_field(job, "ref"),
                                  "reason",
                                  json_visible(slice_text(cause->text), sizeof cause->text)),
                        err) &&
           db_commit(db, err);
}

/* The snapshot is ours by now, so a backend that is down does not hold its verdict up. A job that
 * was cancelled is disposed of all the same. */
static bool dispose(const struct assignment *job, struct instance *instance, struct error *err)
{
    struct assignment steadfast = *job;
    struct error cause;

    steadfast.inspector = &job->gateway->inspector;
    if (!should_dispose(job, instance))
        return true;
    for (int tries = 0; tries < DISPOSE_TRIES; tries++) {
        poll(NULL, 0, tries * DISPOSE_PAUSE_MS);
        if (try_disposal(&steadfast, instance->producer, &cause))
            return true;
    }
    return record_leftover(job, &cause, err);
}

const struct backend pull_backend = {.is_remote = true, .produce = produce, collect, dispose};
