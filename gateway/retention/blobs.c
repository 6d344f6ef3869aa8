#include "retention/blobs.h"

#include "jobs/dependencies.h"

#define KEPT(subject, part)                                                                        \
    " NOT EXISTS (SELECT 1 FROM disposals WHERE subject = " subject " AND part = '" part "'"       \
    " AND disposed_at IS NOT NULL)"

/* clang-format off */
#define USES(test)                                                                                 \
    "SELECT digest FROM inputs WHERE digest " test " AND" KEPT("inputs.id", "input")               \
    " UNION SELECT rows_blob FROM task_inputs WHERE rows_blob " test " AND" KEPT("input", "input") \
    " UNION SELECT csv_blob FROM task_inputs WHERE csv_blob " test " AND" KEPT("input", "input")   \
    " UNION SELECT snapshot_blob FROM jobs WHERE snapshot_blob " test                              \
    " UNION SELECT tables_blob FROM jobs WHERE tables_blob " test                                  \
    " UNION SELECT stdout_blob FROM jobs WHERE stdout_blob " test                                  \
    " UNION SELECT stderr_blob FROM jobs WHERE stderr_blob " test                                  \
    " UNION SELECT blob FROM uploads WHERE blob " test                                             \
    " UNION SELECT name FROM job_dependencies WHERE name " test                                    \
        " AND kind = '" DEPENDENCY_REPORT "' AND" KEPT("job", "reports")
/* clang-format on */

bool blob_is_needed(struct db *db, const char *digest, bool *out, struct error *err)
{
    AUTO_JSON json_t *row = NULL;

    if (!db_one(db, &row, err, USES("= $1"), digest))
        return false;
    *out = row != NULL;
    return true;
}

bool blobs_needed(struct db *db, const char *after, int64_t limit, json_t **out, struct error *err)
{
    return db_all(db, out, err, USES("> $1") " ORDER BY digest LIMIT $2", after, limit);
}
