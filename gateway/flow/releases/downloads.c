#include "flow/releases/downloads.h"

#include <inttypes.h>

#define RESUME_WITHIN_MS (6 * HOUR_MS)
/* Of those that ask again for bytes which were sent. Pieces that do not overlap are not limited. */
enum { MAX_RESUMES = 8 };

static bool overlaps(const json_t *latest, int64_t start)
{
    return start < json_get_int(latest, "range_end");
}

static bool continues(const json_t *latest, int64_t start)
{
    return latest && clock_now() - json_get_int(latest, "began_at") < RESUME_WITHIN_MS &&
           start > json_get_int(latest, "range_start") &&
           (!overlaps(latest, start) || json_get_int(latest, "resumes") < MAX_RESUMES);
}

bool downloads_spend(struct db *db, const struct link *link, const char *name, uint64_t offset,
                     uint64_t len, struct error *err)
{
    uint64_t limit = link->task.policy.release.max_downloads;
    int64_t start = (int64_t)offset, end = (int64_t)(offset + len);
    AUTO_JSON json_t *latest = NULL;

    if (limit == 0)
        return true;
    if (!db_one(db, &latest, err, "SELECT * FROM link_downloads WHERE link = $1 AND name = $2",
                link->id, name))
        return false;
    if (continues(latest, start))
        return db_run(db, err,
                      "UPDATE link_downloads SET range_start = $3, range_end = $4, resumes = $5"
                      " WHERE link = $1 AND name = $2",
                      link->id, name, start, end,
                      json_get_int(latest, "resumes") + overlaps(latest, start));
    if ((uint64_t)json_get_int(latest, "used") >= limit)
        return fail_as(err, ERROR_GONE,
                       "you have used every download of this file: the policy allows %" PRIu64,
                       limit);
    return db_run(db, err,
                  "INSERT INTO link_downloads (link, name, used, began_at, range_start, range_end,"
                  " resumes) VALUES ($1, $2, $3, $4, $5, $6, 0) ON CONFLICT (link, name) DO UPDATE"
                  " SET used = $3, began_at = $4, range_start = $5, range_end = $6, resumes = 0",
                  link->id, name, json_get_int(latest, "used") + 1, clock_now(), start, end);
}
