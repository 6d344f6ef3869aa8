/* permit.h: the gateway's say over each call of one job's broker.
 *
 * The broker reads what the job sends, and may be compromised. So the quota is counted here, and a
 * call is checked again, and audited, before the broker is told to make it. */
#pragma once

#include "common/broker/operations.h"
#include "common/broker/outcome.h"
#include "state/node/gateway.h"

struct permits {
    const struct gateway *gateway;
    struct operations operations;
    const char *job; /* NULL in a rehearsal, where no call leaves and none is audited */
    uint64_t used[BROKER_MAX_OPERATIONS];
    uint64_t refusals;
};

/* CALL_OK only once the call is on record. */
enum call_outcome permit_call(struct permits *permits, json_t *call);

/* Audits a call that failed. */
void permit_record_outcome(struct permits *permits, enum call_outcome outcome);
