/* cache.h: what was built from a row that never changes, kept until the store closes.
 *
 * Every thread sees the same value, so nobody may change one. Nothing is ever dropped, so nobody
 * has to say when they are done with one. A full cache keeps no more. */
#pragma once

#include "state/store/db.h"

enum { CACHE_MAX_ENTRIES = 1024 };
#define CACHE_MAX_BYTES (4 * MIB)

struct cache_item {
    const char *key; /* names the content, as a digest does: a row may yet be rolled back */
    void *value;
    void (*release)(void *value);
    size_t bytes; /* of the row that it was built from */
};

/* The value, or NULL. */
const void *cache_find(struct db *db, const char *key);

/* True if it took the value over; false if it has that key already, or no room. */
MUST_USE bool cache_keep(struct db *db, const struct cache_item *item);
