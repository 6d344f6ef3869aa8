/* bulk.h: memory for what grows with a file. Buffers and arenas take theirs from here.
 *
 * A large block comes straight from the kernel. In a worker, those past a share of the heap lie in
 * a file with no name instead, which the kernel writes out when memory is short, and which
 * workerMemory does not count. Safe to call from any thread. */
#pragma once

#include "common/base/error.h"
#include "common/base/slice.h"

/* Zeroed, or NULL. */
MUST_USE void *bulk_alloc(size_t bytes);
/* As realloc, to a larger size. `old` may be NULL. The new part is zeroed only if `bytes` is
 * BULK_LARGE_BYTES or more. */
MUST_USE void *bulk_grow(void *old, size_t old_bytes, size_t bytes);
/* `bytes` is the size that was last asked for. */
void bulk_free(void *block, size_t bytes);

#define BULK_LARGE_BYTES (2 * MIB)

/* From now on, large blocks past `heap_bytes` in all lie in the empty file `fd`, up to
 * `file_bytes`. Borrows `fd` for the life of the process. */
void bulk_spill_to(int fd, uint64_t heap_bytes, uint64_t file_bytes);

/* False if a block was refused by the disk, which is no fault of the data. */
MUST_USE bool bulk_disk_ok(struct error *err);
