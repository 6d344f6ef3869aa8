/* store.h: where state lives: a database, and blobs named by their digest.
 *
 * Callers use db.h and blob.h, and never learn which drivers (driver.h) are behind them. */
#pragma once

#include "base/error.h"

struct store;

/* Opens the store in a state folder, and brings its schema up to date. */
MUST_USE bool store_open(const char *folder, struct store **out, struct error *err);
/* Every connection must have been released. */
void store_close(struct store **store);
#define AUTO_STORE AUTO(store_close)

/* Whether other nodes may be using it too. */
bool store_is_shared(const struct store *store);

/* A folder on the store's own disk, for files with no name. */
const char *store_scratch(const struct store *store);
