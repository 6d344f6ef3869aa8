#include "flow/notify/notifier.h"

#include "flow/notify/address.h"
#include "flow/notify/deliver.h"
#include "state/node/log.h"

/* Polling also finds the work of other nodes, and what has come due again. */
#define POLL_MS (SECOND_MS / 2)
#define PRUNE_EVERY_MS (10 * MINUTE_MS)
#define AFTER_ERROR_MS (5 * SECOND_MS)

struct courier {
    struct notifier *notifier;
    const struct channel *channel; /* NULL for the one that addresses events */
    pthread_t thread;
};

struct notifier {
    struct gateway *gateway;
    struct channels channels;
    struct wakeup addressed;
    atomic_bool is_stopping;
    int64_t prune_at; /* monotonic */
    struct courier couriers[2 + MAX_WEBHOOKS];
    size_t started;
};

static bool sort_post(struct notifier *notifier, bool *found, struct error *err)
{
    struct store *store = notifier->gateway->store;
    bool has_channels = notifier->channels.count > 0;
    size_t count = 0;

    if (has_channels && !address_events(store, &notifier->channels, &count, err))
        return false;
    if ((*found = count > 0))
        wakeup_signal(&notifier->addressed);
    if (clock_monotonic() < notifier->prune_at)
        return true;
    notifier->prune_at = clock_monotonic() + PRUNE_EVERY_MS;
    return deliver_prune(store, has_channels, err);
}

static void *run_courier(void *opaque)
{
    const struct courier *courier = opaque;
    struct notifier *notifier = courier->notifier;
    int64_t retry_for_ms = (int64_t)notifier->channels.retry_for_ms;
    struct error err;

    while (!atomic_load(&notifier->is_stopping)) {
        uint64_t seen = wakeup_count(&notifier->addressed);
        bool found = false;
        bool ok = courier->channel ? deliver_next(notifier->gateway, courier->channel, retry_for_ms,
                                                  &found, &err)
                                   : sort_post(notifier, &found, &err);

        if (!ok)
            log_error("outbox-failed", &err, NULL);
        if (!ok || !found)
            wakeup_wait(&notifier->addressed, seen,
                        clock_monotonic() + (ok ? POLL_MS : AFTER_ERROR_MS));
    }
    return NULL;
}

static bool start_courier(struct notifier *notifier, const struct channel *channel,
                          struct error *err)
{
    struct courier *courier = &notifier->couriers[notifier->started];

    *courier = (struct courier){.notifier = notifier, .channel = channel};
    if ((errno = pthread_create(&courier->thread, NULL, run_courier, courier)))
        return fail_errno(err, "start a thread for notifications");
    notifier->started++;
    return true;
}

bool notifier_start(struct gateway *gateway, struct notifier **out, struct error *err)
{
    struct notifier *notifier = *out = calloc(1, sizeof *notifier);

    if (!notifier)
        return fail_memory(err);
    notifier->gateway = gateway;
    if (!channels_read(&gateway->config, &notifier->channels, err))
        return false;
    for (size_t i = 0; i < notifier->channels.count; i++) {
        notifier->channels.at[i].server.cancel = &notifier->is_stopping;
        if (!start_courier(notifier, &notifier->channels.at[i], err))
            return false;
    }
    return start_courier(notifier, NULL, err);
}

void notifier_stop(struct notifier *notifier)
{
    if (!notifier)
        return;
    atomic_store(&notifier->is_stopping, true);
    wakeup_close(&notifier->addressed);
    while (notifier->started)
        pthread_join(notifier->couriers[--notifier->started].thread, NULL);
    arena_free(&notifier->channels.arena);
    free(notifier);
}
