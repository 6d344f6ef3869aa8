#include "server/health.h"

#include "common/base/io.h"
#include "state/node/log.h"
#include "state/store/db.h"

#define FRESH_MS (2 * SECOND_MS)
#define SCANNER_PAUSE_MS (5 * SECOND_MS)
#define SCANNER_TRUSTED_MS (30 * SECOND_MS)

struct health {
    pthread_mutex_t lock; /* over the next two */
    int64_t stale_at;
    struct health_report report;

    const struct inspector *inspector;
    _Atomic int64_t scanner_well_until, signatures_updated_at;
    struct wakeup stop;
    pthread_t thread;
};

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

/* Gives the time of the next look. Signatures that fail to load are tried at most half the time. */
static int64_t look_at_scanner(struct health *health)
{
    int64_t started = clock_monotonic(), updated_at = health->signatures_updated_at;
    struct error err;
    bool is_well = noted(probe_scanner(health->inspector, &updated_at, &err), "scanner", &err);
    int64_t now = clock_monotonic();

    health->signatures_updated_at = updated_at;
    health->scanner_well_until = is_well ? now + SCANNER_TRUSTED_MS : 0;
    return now + SCANNER_PAUSE_MS + (is_well ? 0 : now - started);
}

static void *watch_scanner(void *argument)
{
    struct health *health = argument;
    int64_t due = clock_monotonic() + SCANNER_PAUSE_MS;

    while (wakeup_wait(&health->stop, 0, due))
        due = look_at_scanner(health);
    return NULL;
}

bool health_start(const struct gateway *gateway, struct health **out, struct error *err)
{
    AUTO_FREE struct health *health = calloc(1, sizeof *health);

    if (!health)
        return fail_memory(err);
    health->inspector = &gateway->inspector;
    look_at_scanner(health);
    if ((errno = pthread_create(&health->thread, NULL, watch_scanner, health)))
        return fail_errno(err, "start a thread");
    *out = TAKE(health);
    return true;
}

void health_stop(struct health *health)
{
    if (health) {
        wakeup_close(&health->stop);
        pthread_join(health->thread, NULL);
    }
    free(health);
}

struct health_report health_check(struct health *health, struct gateway *gateway)
{
    struct health_report *report = &health->report;
    struct error err;

    pthread_mutex_lock(&health->lock);
    if (clock_monotonic() >= health->stale_at) {
        report->database = noted(store_ping(gateway->store, &err), "database", &err);
        report->disk = noted(probe_disk(gateway->inspector.scratch, &err), "disk", &err);
        health->stale_at = clock_monotonic() + FRESH_MS;
    }
    struct health_report copy = *report;

    pthread_mutex_unlock(&health->lock);
    copy.scanner = clock_monotonic() < health->scanner_well_until;
    copy.signatures_updated_at = health->signatures_updated_at;
    return copy;
}
