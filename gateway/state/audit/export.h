/* export.h: a stored log as a run of entries, a batch at a time. docs/auditors/audit.md has the
 * format.
 *
 * It copies what the database holds, right or wrong, so that check.h can say where it is wrong. */
#pragma once

#include "state/store/db.h"

enum { EXPORT_FORMAT = 1 };

/* It starts zeroed but for its first four members. */
struct log_export {
    const char *log;
    /* Sets "withheld" in those of the rows {type, task} that go without their openings. NULL
     * withholds nothing. */
    bool (*withhold)(struct db *db, void *context, json_t *rows, struct error *err);
    void *context;
    uint64_t size; /* where it stops: see log_extent */
    uint64_t next;
    bool has_begun, is_done;
};

/* The larger of the stored tree's size and its newest checkpoint's. */
MUST_USE bool log_extent(struct db *db, const char *log, uint64_t *out, struct error *err);

/* `*out` is an array, which may be empty. Call it until `is_done`. */
MUST_USE bool log_export_next(struct db *db, struct log_export *export, json_t **out,
                              struct error *err);
