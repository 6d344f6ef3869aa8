#include "common/base/pool.h"

/* A part's size is a multiple of STEP up to SMALL_BYTES, and past that a power of two. One that is
 * released waits for the next request of its size. */
enum { STEP = 16, SMALL_BYTES = 1024, SMALL_CLASSES = SMALL_BYTES / STEP };

struct pool_part {
    size_t size;            /* with this member */
    struct pool_part *next; /* while it is unused; otherwise the user's bytes start here */
};

#define HEADER_BYTES offsetof(struct pool_part, next)

static size_t rounded(size_t size)
{
    return size <= SMALL_BYTES ? (size + STEP - 1) / STEP * STEP
                               : (SIZE_MAX >> __builtin_clzl(size - 1)) + 1;
}

static struct pool_part **unused_of(struct pool *pool, size_t size)
{
    return &pool->unused[size <= SMALL_BYTES ? size / STEP
                                             : SMALL_CLASSES + (size_t)__builtin_ctzl(size)];
}

static struct pool_part *part_of(void *bytes)
{
    return (struct pool_part *)(void *)((uint8_t *)bytes - HEADER_BYTES);
}

void *pool_alloc(struct pool *pool, size_t size)
{
    if (size > SIZE_MAX / 4)
        return NULL;
    size = rounded(HEADER_BYTES + size);
    struct pool_part **unused = unused_of(pool, size), *part = *unused;

    if (part) {
        *unused = part->next;
    } else if ((part = arena_alloc(&pool->arena, 1, size))) {
        part->size = size;
        pool->bytes += size;
    }
    return part ? &part->next : NULL;
}

void pool_release(struct pool *pool, void *bytes)
{
    if (!bytes)
        return;
    struct pool_part *part = part_of(bytes), **unused = unused_of(pool, part->size);

    part->next = *unused;
    *unused = part;
}

void *pool_realloc(struct pool *pool, void *old, size_t size)
{
    size_t room = old ? part_of(old)->size - HEADER_BYTES : 0;

    if (old && size <= room)
        return old;
    void *bytes = pool_alloc(pool, size);

    if (bytes && old) {
        memcpy(bytes, old, room);
        pool_release(pool, old);
    }
    return bytes;
}

void pool_free(struct pool *pool)
{
    arena_free(&pool->arena);
    *pool = (struct pool){0};
}
