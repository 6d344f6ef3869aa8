#include "common/base/bulk.h"

#include <fcntl.h>
#include <pthread.h>
#include <sys/mman.h>

/* The file is handed out in chunks. A block is any chunks, mapped side by side, so that it grows
 * without a copy and the file has no gaps that are too small to use. */
#define CHUNK_BYTES BULK_LARGE_BYTES

/* As malloc's, this state is the process's. */
static struct {
    pthread_mutex_t lock;
    uint64_t heap_used, heap_bytes;
    int fd, disk_errno;
    uint8_t **places; /* where each chunk of the file is mapped, or NULL */
    size_t chunk_count, chunks_seen;
} bulk = {PTHREAD_MUTEX_INITIALIZER, .heap_bytes = UINT64_MAX, .fd = -1};

void bulk_spill_to(int fd, uint64_t heap_bytes, uint64_t file_bytes)
{
    bulk.fd = fd;
    bulk.heap_bytes = heap_bytes;
    bulk.chunk_count = file_bytes / CHUNK_BYTES;
}

bool bulk_disk_ok(struct error *err)
{
    errno = bulk.disk_errno;
    return !errno || fail_errno(err, "make room in the scratch folder");
}

static size_t whole_chunks(size_t bytes)
{
    return (bytes + CHUNK_BYTES - 1) / CHUNK_BYTES * CHUNK_BYTES;
}

static bool is_within(size_t chunk, const uint8_t *block, size_t bytes)
{
    return (uintptr_t)bulk.places[chunk] - (uintptr_t)block < bytes;
}

static bool is_in_file(const uint8_t *block)
{
    for (size_t chunk = 0; block && chunk < bulk.chunks_seen; chunk++)
        if (bulk.places[chunk] == block)
            return true;
    return false;
}

/* A chunk that goes back is emptied, so that it is never written out, and is zero when reused. */
static void unmap_from_file(uint8_t *block, size_t bytes)
{
    for (size_t chunk = 0; chunk < bulk.chunks_seen; chunk++) {
        if (!is_within(chunk, block, bytes))
            continue;
        if (madvise(bulk.places[chunk], CHUNK_BYTES, MADV_REMOVE) < 0)
            memset(bulk.places[chunk], 0, CHUNK_BYTES);
        bulk.places[chunk] = NULL;
    }
    munmap(block, bytes);
}

/* The room on disk is taken first: a write to a mapping could only fail with a signal. */
static bool map_chunks(uint8_t *at, const uint8_t *end)
{
    for (size_t chunk = 0; at < end && chunk < bulk.chunk_count; chunk++) {
        off_t offset = (off_t)(chunk * CHUNK_BYTES);

        if (bulk.places[chunk])
            continue;
        if (fallocate(bulk.fd, 0, offset, CHUNK_BYTES) < 0) {
            bulk.disk_errno = errno;
            return false;
        }
        if (mmap(at, CHUNK_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, bulk.fd,
                 offset) == MAP_FAILED)
            return false;
        bulk.places[chunk] = at;
        bulk.chunks_seen = chunk < bulk.chunks_seen ? bulk.chunks_seen : chunk + 1;
        at += CHUNK_BYTES;
    }
    return at == end;
}

static void move_chunks(const uint8_t *from, size_t bytes, uint8_t *to)
{
    for (size_t chunk = 0; chunk < bulk.chunks_seen; chunk++) {
        if (!is_within(chunk, from, bytes))
            continue;
        uint8_t *place = to + (bulk.places[chunk] - from);

        if (mremap(bulk.places[chunk], CHUNK_BYTES, CHUNK_BYTES, MREMAP_MAYMOVE | MREMAP_FIXED,
                   place) == MAP_FAILED)
            abort(); /* the block is in two places */
        bulk.places[chunk] = place;
    }
}

/* A block of `bytes`, which starts with the `kept_bytes` that were in the file at `kept`. */
static uint8_t *grow_in_file(const uint8_t *kept, size_t kept_bytes, size_t bytes)
{
    if (bytes / CHUNK_BYTES > bulk.chunk_count ||
        (!bulk.places && !(bulk.places = calloc(bulk.chunk_count, sizeof *bulk.places))))
        return NULL;
    uint8_t *block = mmap(NULL, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    if (block == MAP_FAILED)
        return NULL;
    if (!map_chunks(block + kept_bytes, block + bytes)) {
        unmap_from_file(block, bytes);
        return NULL;
    }
    move_chunks(kept, kept_bytes, block);
    return block;
}

/* Huge pages save most of the page faults, and most TLB misses in a hash table. */
static uint8_t *grow_in_heap(uint8_t *old, size_t old_bytes, size_t bytes)
{
    uint8_t *block =
        old ? mremap(old, old_bytes, bytes, MREMAP_MAYMOVE)
            : mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    if (block == MAP_FAILED)
        return NULL;
    madvise(block, bytes, MADV_HUGEPAGE);
    bulk.heap_used += bytes - old_bytes;
    return block;
}

static void free_large(uint8_t *block, size_t bytes)
{
    if (is_in_file(block)) {
        unmap_from_file(block, bytes);
    } else {
        munmap(block, bytes);
        bulk.heap_used -= bytes;
    }
}

static uint8_t *grow_large(uint8_t *old, size_t old_bytes, size_t bytes)
{
    if (bytes == old_bytes)
        return old;
    if (is_in_file(old))
        return grow_in_file(old, old_bytes, bytes);
    bool fits = bulk.heap_used + (bytes - old_bytes) <= bulk.heap_bytes;
    uint8_t *block = fits ? grow_in_heap(old, old_bytes, bytes) : NULL;

    if (!block && (block = grow_in_file(NULL, 0, bytes)) && old) {
        memcpy(block, old, old_bytes);
        free_large(old, old_bytes);
    }
    return block;
}

void *bulk_grow(void *old, size_t old_bytes, size_t bytes)
{
    bool was_large = old && old_bytes >= BULK_LARGE_BYTES;

    if (bytes < BULK_LARGE_BYTES)
        return realloc(old, bytes);
    if (bytes > SIZE_MAX / 2)
        return NULL;
    pthread_mutex_lock(&bulk.lock);
    uint8_t *block = grow_large(was_large ? old : NULL, was_large ? whole_chunks(old_bytes) : 0,
                                whole_chunks(bytes));

    pthread_mutex_unlock(&bulk.lock);
    if (block && old && !was_large) {
        memcpy(block, old, old_bytes);
        free(old);
    }
    return block;
}

void *bulk_alloc(size_t bytes)
{
    return bytes < BULK_LARGE_BYTES ? calloc(1, bytes) : bulk_grow(NULL, 0, bytes);
}

void bulk_free(void *block, size_t bytes)
{
    if (!block || bytes < BULK_LARGE_BYTES) {
        free(block);
        return;
    }
    pthread_mutex_lock(&bulk.lock);
    free_large(block, whole_chunks(bytes));
    pthread_mutex_unlock(&bulk.lock);
}
