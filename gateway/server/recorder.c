#include "server/recorder.h"

#include "compliance/receipts/receipt.h"
#include "compliance/retention/schedule.h"
#include "server/refusals.h"
#include "state/audit/seal.h"
#include "state/node/log.h"

#define TICK_MS (SECOND_MS / 2)
#define AFTER_FAILURE_MS (30 * SECOND_MS)

struct recorder {
    const struct gateway *gateway;
    struct refusals refusals;
    struct wakeup stop;
    pthread_t thread;
};

static bool flush_refusals(struct recorder *recorder, struct error *err)
{
    return refusals_flush(&recorder->refusals, recorder->gateway->store, err);
}

static bool enforce_retention(struct recorder *recorder, struct error *err)
{
    return retention_enforce(recorder->gateway->store, err);
}

/* One damaged log must not leave the others unsealed. */
static bool seal_logs(struct recorder *recorder, struct error *err)
{
    const struct gateway *gateway = recorder->gateway;
    AUTO_JSON json_t *logs = NULL;
    bool all_sealed = true;
    json_t *row;
    size_t i;

    if (!logs_unsealed(gateway->store, &logs, err))
        return false;
    json_array_foreach (logs, i, row) {
        AUTO_SEALED_LOG struct sealed_log log =
            sealed_log_new(gateway->store, gateway->signer, json_get_text(row, "name"));

        all_sealed &= log_seal(&log, LOG_WHOLE, err);
    }
    return all_sealed;
}

static bool sign_receipts(struct recorder *recorder, struct error *err)
{
    return receipts_sign_waiting(recorder->gateway, err);
}

static const struct chore {
    const char *failure; /* the event in the service's log */
    int64_t period_ms;
    bool (*run)(struct recorder *recorder, struct error *err);
} chores[] = {
    {"refusals-unrecorded", REFUSAL_WINDOW_MS, flush_refusals},
    {"retention-failed", TICK_MS, enforce_retention},
    {"seal-failed", 5 * SECOND_MS, seal_logs},
    {"receipt-unsigned", 5 * SECOND_MS, sign_receipts},
};

/* Gives the time at which it is next due. */
static int64_t run(struct recorder *recorder, const struct chore *chore)
{
    struct error err;

    if (chore->run(recorder, &err))
        return clock_monotonic() + chore->period_ms;
    log_error(chore->failure, &err, NULL);
    return clock_monotonic() + AFTER_FAILURE_MS;
}

static void *keep_records(void *argument)
{
    struct recorder *recorder = argument;
    int64_t due[COUNT(chores)] = {0};
    bool is_running = true;

    while (is_running) {
        is_running = wakeup_wait(&recorder->stop, 0, clock_monotonic() + TICK_MS);
        for (size_t i = 0; i < COUNT(chores); i++)
            if (!is_running || clock_monotonic() >= due[i])
                due[i] = run(recorder, &chores[i]);
    }
    return NULL;
}

bool recorder_start(struct gateway *gateway, struct recorder **out, struct error *err)
{
    AUTO_FREE struct recorder *recorder = calloc(1, sizeof *recorder);

    if (!recorder)
        return fail_memory(err);
    recorder->gateway = gateway;
    if ((errno = pthread_create(&recorder->thread, NULL, keep_records, recorder)))
        return fail_errno(err, "start a thread");
    *out = TAKE(recorder);
    return true;
}

void recorder_stop(struct recorder **running)
{
    AUTO_FREE struct recorder *recorder = TAKE(*running);

    if (recorder) {
        wakeup_close(&recorder->stop);
        pthread_join(recorder->thread, NULL);
        json_release(&recorder->refusals.tallies);
    }
}

void recorder_note_refusal(const struct exchange *exchange, const struct error *cause)
{
    struct recorder *recorder = exchange->front->recorder;
    struct error err;

    if (recorder && !refusals_note(&recorder->refusals, exchange, cause, &err))
        log_error("refusals-unrecorded", &err, json_pack("{ss}", "request_id", exchange->id.text));
}
