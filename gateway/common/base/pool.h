/* pool.h: malloc and free within an arena, for a library that builds a tree of many small parts.
 * Unlike the heap, an arena can outgrow workerMemory: see bulk.h. A zeroed pool is ready. */
#pragma once

#include "common/base/arena.h"

enum { POOL_CLASSES = 128 };

struct pool {
    struct arena arena;
    uint64_t bytes; /* taken from it so far */
    struct pool_part *unused[POOL_CLASSES];
};

/* Aligned to eight bytes, and not zeroed. NULL if memory is short. */
MUST_USE void *pool_alloc(struct pool *pool, size_t size);
MUST_USE void *pool_realloc(struct pool *pool, void *old, size_t size);
void pool_release(struct pool *pool, void *bytes);

/* Frees every part at once. */
void pool_free(struct pool *pool);
#define AUTO_POOL AUTO(pool_free)
