#include "server/health.h"

#include "common/base/io.h"
#include "state/node/log.h"

#define FRESH_MS (2 * SECOND_MS)
#define PATIENCE_MS (2 * SECOND_MS)
#define PAUSE_MS (5 * SECOND_MS)
#define TRUSTED_MS (30 * SECOND_MS)

/* Each part has a thread of its own, so that one which hangs hides no other. Times are monotonic.
 */
struct prober {
    struct health *health;
    enum part part;
    pthread_t thread;
    struct wakeup asked;
    _Atomic int64_t asked_at, answered_at;
    atomic_bool is_well;
};

struct health {
    const struct gateway *gateway;
    _Atomic int64_t signatures_updated_at;
    struct wakeup answered;
    struct prober probers[PART_COUNT];
    size_t started;
};

static bool probe_database(struct health *health, struct error *err)
{
    return store_ping_database(health->gateway->store, err);
}

static bool probe_blobs(struct health *health, struct error *err)
{
    return store_ping_blobs(health->gateway->store, err);
}

static bool probe_disk(struct health *health, struct error *err)
{
    static const uint8_t block[64 * KIB];
    AUTO_CLOSE int fd = -1;

    return io_scratch_file(health->gateway->inspector.scratch, &fd, err) &&
           io_write(fd, slice_of(block, sizeof block), err);
}

static bool probe_launcher(struct health *health, struct error *err)
{
    return launcher_check(health->gateway->inspector.launcher, err);
}

/* This worker is handed no data, so what it says may be logged. */
static bool probe_scanner(struct health *health, struct error *err)
{
    struct order order = {"scan", "status", .checks = NAMES(CHECK_MALWARE)};
    AUTO_REPLY struct reply reply = {0};

    if (!call_worker(&health->gateway->inspector, &order, &reply, err))
        return false;
    health->signatures_updated_at =
        json_get_int(json_object_get(reply.data, "signatures"), "updated_at");
    return true;
}

static const struct probe {
    const char *name;
    bool (*run)(struct health *health, struct error *err);
    bool is_regular; /* it runs every few seconds, and not when someone asks */
} probes[PART_COUNT] = {
    [PART_DATABASE] = {"database", probe_database, false},
    [PART_BLOBS] = {"blobs", probe_blobs, false},
    [PART_DISK] = {"disk", probe_disk, false},
    [PART_LAUNCHER] = {"launcher", probe_launcher, true},
    [PART_SCANNER] = {"scanner", probe_scanner, true},
};

const char *part_name(enum part part)
{
    return probes[part].name;
}

/* Gives the time of a regular probe's next run. Signatures that fail to load are tried at most half
 * the time. */
static int64_t run_probe(struct prober *prober)
{
    const struct probe *probe = &probes[prober->part];
    int64_t began = clock_monotonic();
    struct error err;
    bool is_well = probe->run(prober->health, &err);
    int64_t now = clock_monotonic();

    if (!is_well)
        log_error("not-ready", &err, json_pack("{ss}", "part", probe->name));
    prober->is_well = is_well;
    prober->answered_at = now;
    wakeup_signal(&prober->health->answered);
    return now + PAUSE_MS + (is_well || prober->part != PART_SCANNER ? 0 : now - began);
}

static void *keep_probing(void *argument)
{
    struct prober *prober = argument;
    bool is_regular = probes[prober->part].is_regular;
    int64_t due = clock_monotonic() + PAUSE_MS;

    for (uint64_t seen = 0; wakeup_wait(&prober->asked, seen, is_regular ? due : INT64_MAX);) {
        seen = wakeup_count(&prober->asked);
        due = run_probe(prober);
    }
    return NULL;
}

bool health_start(const struct gateway *gateway, struct health **out, struct error *err)
{
    struct health *health = *out = calloc(1, sizeof *health);

    if (!health)
        return fail_memory(err);
    health->gateway = gateway;
    for (enum part part = 0; part < PART_COUNT; part++, health->started++) {
        struct prober *prober = &health->probers[part];

        *prober = (struct prober){health, .part = part};
        if (probes[part].is_regular)
            run_probe(prober);
        if ((errno = pthread_create(&prober->thread, NULL, keep_probing, prober)))
            return fail_errno(err, "start a thread");
    }
    return true;
}

void health_stop(struct health *health)
{
    for (size_t i = 0; health && i < health->started; i++) {
        wakeup_close(&health->probers[i].asked);
        pthread_join(health->probers[i].thread, NULL);
    }
    free(health);
}

static bool is_pending(const struct prober *prober)
{
    return prober->asked_at > prober->answered_at;
}

static void ask_if_stale(struct prober *prober)
{
    int64_t now = clock_monotonic();

    if (is_pending(prober) || now < prober->answered_at + FRESH_MS)
        return;
    prober->asked_at = now;
    wakeup_signal(&prober->asked);
}

static bool await_answer(struct prober *prober)
{
    struct wakeup *answered = &prober->health->answered;

    for (;;) {
        uint64_t seen = wakeup_count(answered);
        int64_t deadline = prober->asked_at + PATIENCE_MS;

        if (!is_pending(prober))
            return prober->is_well && clock_monotonic() < prober->answered_at + TRUSTED_MS;
        if (clock_until(deadline) == 0)
            return false;
        wakeup_wait(answered, seen, deadline);
    }
}

struct health_report health_check(struct health *health)
{
    struct health_report report = {.signatures_updated_at = health->signatures_updated_at};

    for (enum part part = 0; part < PART_COUNT; part++)
        if (!probes[part].is_regular)
            ask_if_stale(&health->probers[part]);
    for (enum part part = 0; part < PART_COUNT; part++)
        report.is_well[part] = await_answer(&health->probers[part]);
    return report;
}
