#include "validators/rules/sql_memory.h"

#include <sqlite3.h>

#include "common/base/bulk.h"

/* For each cell of the tables, besides this many times its bytes. */
enum { BYTES_PER_CELL = 64, COPIES = 8 };
enum { LARGEST_BLOCK = 0x7ff00000 }; /* SQLite asks for none of 2 GiB */

/* A block's size stands in the word before it, as it does with SQLite's own allocator. */
static size_t *header_of(void *block)
{
    return (size_t *)block - 1;
}

static int size_of(void *block)
{
    return block ? (int)*header_of(block) : 0;
}

static void *reallocate(void *old, int size)
{
    size_t old_bytes = old ? sizeof(size_t) + *header_of(old) : 0;

    if (old && size <= size_of(old))
        return old;
    size_t *header =
        bulk_grow(old ? header_of(old) : NULL, old_bytes, sizeof *header + (size_t)size);

    if (!header)
        return NULL;
    *header = (size_t)size;
    return header + 1;
}

static void *allocate(int size)
{
    return reallocate(NULL, size);
}

static void release(void *block)
{
    if (block)
        bulk_free(header_of(block), sizeof(size_t) + *header_of(block));
}

static int round_up(int size)
{
    return (size + 7) & ~7;
}

static int start(void *context)
{
    (void)context;
    return SQLITE_OK;
}

static void stop(void *context)
{
    (void)context;
}

bool sql_memory_prepare(void)
{
    sqlite3_mem_methods methods = {allocate, release, reallocate, size_of,
                                   round_up, start,   stop,       NULL};

    return sqlite3_config(SQLITE_CONFIG_MALLOC, &methods) == SQLITE_OK &&
           sqlite3_config(SQLITE_CONFIG_MEMDB_MAXSIZE, (sqlite3_int64)LARGEST_BLOCK) == SQLITE_OK;
}

uint64_t sql_memory_allowed(const struct evidence *evidence)
{
    uint64_t bytes = evidence->limits.worker_memory / 2;

    for (const struct table *table = evidence->tables;
         table < evidence->tables + evidence->table_count; table++)
        for (size_t i = 0; i < table->part_count; i++) {
            const struct table_part *part = &table->parts[i];

            bytes +=
                COPIES * part->bytes.len + BYTES_PER_CELL * part->rows.count * part->rows.kinds.len;
        }
    return bytes;
}

bool sql_memory_refuse(const struct evidence *evidence, struct error *err)
{
    return fail_as(
        err, ERROR_BAD_INPUT,
        "the query needs more memory than its tables and the workerMemory limit of %s allow",
        units_format(UNIT_BYTES, evidence->limits.worker_memory).text);
}
