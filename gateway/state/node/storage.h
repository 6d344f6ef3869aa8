/* storage.h: which store an installation uses: the `database` and `blobs` sections. */
#pragma once

#include "inspection/call.h"
#include "state/node/config.h"
#include "state/store/store.h"

/* A file in a state folder that is being restored, which nothing else may open. */
#define STORAGE_UNFINISHED_FILE "restore-unfinished"

/* `*out` borrows from the configuration. With neither section it is the embedded store.
 * `inspector` runs a credential command. Where it is NULL or has no launcher by then, one is
 * started for each run, which a confined process cannot do. */
MUST_USE bool storage_read(struct config *config, const struct inspector *inspector,
                           struct shared_store *out, struct error *err);

/* Whether the state folder holds an embedded database. */
bool storage_has_embedded(const struct config *config);

bool storage_is_read_only(const char *state);

/* Refuses to pass over an embedded installation that has not been migrated. */
MUST_USE bool storage_open(struct config *config, const struct inspector *inspector,
                           bool is_read_only, struct store **out, struct error *err);

/* Keeps services, migrations and restores on one state folder apart. The lock goes with `*lock`, or
 * with the process, however that ends. */
MUST_USE bool storage_lock(const char *state, int *lock, struct error *err);
