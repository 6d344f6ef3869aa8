#include "retention/blobs.h"

#include "jobs/dependencies.h"
#include "store/blob.h"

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

bool blob_let_go(struct db *db, const char *digest, struct error *err)
{
    AUTO_JSON json_t *use = NULL;

    return db_one(db, &use, err, USES("= $1"), digest) && (use || blob_remove(db, digest, err));
}

bool blobs_needed(struct db *db, const char *after, int64_t limit, json_t **out, struct error *err)
{
    return db_all(db, out, err, USES("> $1") " ORDER BY digest LIMIT $2", after, limit);
}
