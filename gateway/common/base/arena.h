/* arena.h: many allocations with one lifetime. A zeroed arena is empty and ready. */
#pragma once

#include "common/base/slice.h"

struct arena {
    struct arena_block *newest;
};

#define AUTO_ARENA AUTO(arena_free)

/* Zeroed and aligned for any type, or NULL. A count of zero still gives a pointer. */
MUST_USE void *arena_alloc(struct arena *arena, size_t count, size_t size);

/* A copy that ends in a NUL, or NULL. */
MUST_USE char *arena_copy(struct arena *arena, struct slice bytes);

void arena_free(struct arena *arena);
