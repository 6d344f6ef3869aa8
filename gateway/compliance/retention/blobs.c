#include "compliance/retention/blobs.h"

#include "flow/lifecycle/dependencies.h"
#include "state/store/blob.h"

#define KEPT(subject, part)                                                                        \
    " NOT EXISTS (SELECT 1 FROM disposals WHERE subject = " subject " AND part = '" part "'"       \
    " AND disposed_at IS NOT NULL)"

/* A staged table holds the rows of each of its files, so it goes with the first of them. */
#define WHOLE                                                                                      \
    " NOT EXISTS (SELECT 1 FROM task_inputs s JOIN disposals ON subject = s.input"                 \
    " WHERE s.task = t.task AND s.name = t.name AND disposed_at IS NOT NULL)"

/* clang-format off */
#define USES(test, and_also)                                                                       \
    "SELECT digest FROM inputs WHERE digest " test " AND" KEPT("inputs.id", "input")               \
    and_also "rows_blob FROM task_inputs t WHERE rows_blob " test " AND" WHOLE                     \
    and_also "csv_blob FROM task_inputs t WHERE csv_blob " test " AND" WHOLE                       \
    and_also "snapshot_blob FROM jobs WHERE snapshot_blob " test                                   \
    and_also "tables_blob FROM jobs WHERE tables_blob " test                                       \
    and_also "stdout_blob FROM jobs WHERE stdout_blob " test                                       \
    and_also "stderr_blob FROM jobs WHERE stderr_blob " test                                       \
    and_also "blob FROM sent_groups WHERE blob " test                                              \
    and_also "blob FROM report_indexes WHERE blob " test                                           \
    and_also "blob FROM uploads WHERE blob " test                                                  \
    and_also "name FROM job_dependencies WHERE name " test                                         \
        " AND kind = '" DEPENDENCY_REPORT "' AND" KEPT("job", "reports")
/* clang-format on */

/* Every job with nothing to report has the same bytes, so this stops at the first use. */
bool blob_let_go(struct db *db, const char *digest, struct error *err)
{
    AUTO_JSON json_t *use = NULL;

    return db_one(db, &use, err, USES("= $1", " UNION ALL SELECT ") " LIMIT 1", digest) &&
           (use || blob_remove(db, digest, err));
}

bool blobs_needed(struct db *db, const char *after, int64_t limit, json_t **out, struct error *err)
{
    return db_all(db, out, err, USES("> $1", " UNION SELECT ") " ORDER BY digest LIMIT $2", after,
                  limit);
}
