#include "server/health.h"

#include "common/base/io.h"
#include "state/node/log.h"
#include "state/store/db.h"

#define FRESH_MS (2 * SECOND_MS)

struct health {
    pthread_mutex_t lock;
    int64_t stale_at;
    struct health_report report;
};

struct health *health_new(void)
{
    return calloc(1, sizeof(struct health));
}

void health_free(struct health *health)
{
    free(health);
}

static bool probe_disk(const char *scratch, struct error *err)
{
    static const uint8_t block[64 * KIB];
    AUTO_CLOSE int fd = -1;

    return io_scratch_file(scratch, &fd, err) && io_write(fd, slice_of(block, sizeof block), err);
}

/* This worker is handed no data, so what it says may be logged. */
static bool probe_scanner(const struct inspector *inspector, int64_t *updated_at, struct error *err)
{
    struct order order = {"scan", "status", .checks = NAMES(CHECK_MALWARE)};
    AUTO_REPLY struct reply reply = {0};

    if (!call_worker(inspector, &order, &reply, err))
        return false;
    *updated_at = json_get_int(json_object_get(reply.data, "signatures"), "updated_at");
    return true;
}

static bool noted(bool is_well, const char *part, const struct error *err)
{
    if (!is_well)
        log_error("not-ready", err, json_pack("{ss}", "part", part));
    return is_well;
}

struct health_report health_check(struct health *health, struct gateway *gateway)
{
    struct health_report *report = &health->report;
    struct error err;

    pthread_mutex_lock(&health->lock);
    if (clock_monotonic() >= health->stale_at) {
        report->database = noted(store_ping(gateway->store, &err), "database", &err);
        report->disk = noted(probe_disk(gateway->inspector.scratch, &err), "disk", &err);
        report->scanner =
            noted(probe_scanner(&gateway->inspector, &report->signatures_updated_at, &err),
                  "scanner", &err);
        health->stale_at = clock_monotonic() + FRESH_MS;
    }
    struct health_report copy = *report;

    pthread_mutex_unlock(&health->lock);
    return copy;
}
