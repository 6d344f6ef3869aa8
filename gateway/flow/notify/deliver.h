/* deliver.h: sending the outbox's messages, at least once each.
 *
 * Any node may send. It first takes a lease by moving the message's due time on, so one that dies
 * in the middle costs a delay and perhaps a repeat, never a loss. */
#pragma once

#include "flow/notify/channel.h"
#include "state/node/gateway.h"
#include "state/store/page.h"

/* Makes one attempt at the channel's most overdue message, if `*found`. A failed attempt is a true
 * result: it is recorded, and tried again later, until the message is `retry_for_ms` old. */
MUST_USE bool deliver_next(const struct gateway *gateway, const struct channel *channel,
                           int64_t retry_for_ms, bool *found, struct error *err);

/* [{id, type, channel, user, job, state, attempts, problem, due_at, created_at}] */
MUST_USE bool outbox_list(struct db *db, const char *tenant, struct page *page, json_t **out,
                          struct error *err);

/* Forgets messages that are too old to matter, whatever became of them. */
MUST_USE bool deliver_prune(struct store *store, bool has_channels, struct error *err);
