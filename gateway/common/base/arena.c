#include "common/base/arena.h"

#include <stdalign.h>
#include <sys/param.h>

#include "common/base/bulk.h"

#define BLOCK_BYTES (32 * KIB)
#define LARGEST_BLOCK_BYTES (64 * MIB) /* blocks grow, so that small allocations can spill too */
#define ALIGNMENT alignof(max_align_t)

struct arena_block {
    struct arena_block *older;
    size_t used, size;
    size_t total; /* of the blocks so far that were made for small allocations */
    alignas(max_align_t) uint8_t bytes[];
};

void *arena_alloc(struct arena *arena, size_t count, size_t size)
{
    struct arena_block *block = arena->newest;
    size_t len;

    if (__builtin_mul_overflow(count, size, &len) || len > SIZE_MAX / 2)
        return NULL;
    len = (len + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    if (!block || len > block->size - block->used) {
        size_t before = block ? block->total : 0;
        size_t room = MAX(len, MAX(BLOCK_BYTES, MIN(before / 2, LARGEST_BLOCK_BYTES)));

        if (!(block = bulk_alloc(sizeof *block + room)))
            return NULL;
        block->total = before + (len < BULK_LARGE_BYTES ? room : 0);
        block->older = arena->newest;
        block->size = room;
        arena->newest = block;
    }
    block->used += len;
    return block->bytes + block->used - len;
}

char *arena_copy(struct arena *arena, struct slice bytes)
{
    char *copy = arena_alloc(arena, bytes.len + 1, 1);

    if (copy && bytes.len)
        memcpy(copy, bytes.ptr, bytes.len);
    return copy;
}

void arena_free(struct arena *arena)
{
    while (arena->newest) {
        struct arena_block *block = arena->newest;

        arena->newest = block->older;
        bulk_free(block, sizeof *block + block->size);
    }
}
