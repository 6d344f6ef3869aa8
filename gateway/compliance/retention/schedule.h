/* schedule.h: enforcing each policy's `retention`.
 *
 * A job's periods run from its decision. An input's runs from each task that uses it, and from each
 * decision in that task, and the longest wins: a policy that keeps it keeps it for all. Any number
 * of nodes may run this at once. */
#pragma once

#include "state/store/store.h"

/* Works out what is due when, and disposes of a batch of what is due now. */
MUST_USE bool retention_enforce(struct store *store, struct error *err);
