#include "flow/releases/downloads.h"

#include <inttypes.h>
#include <stdio.h>

#include "flow/releases/link.h"
#include "flow/releases/rescan.h"
#include "state/audit/audit.h"
#include "state/store/row.h"

#define RESUME_WITHIN_MS (6 * HOUR_MS)
#define SAME_CLICK_MS (3 * SECOND_MS)
/* Of those that ask again for bytes which were sent. Pieces that do not overlap are not limited. */
enum { MAX_RESUMES = 8 };

/* One file's downloads through one link. All but `used` describes the latest. */
struct tally {
    int64_t used, began_at, start, end, resumes;
};

static bool read_tally(struct db *db, const struct link *link, const char *name, struct tally *out,
                       struct error *err)
{
    AUTO_JSON json_t *row = NULL;

    *out = (struct tally){0};
    if (!db_one(db, &row, err, "SELECT * FROM link_downloads WHERE link = $1 AND name = $2",
                link->id, name))
        return false;
    if (!row)
        return true;
    struct row_reader reader = {.row = row};

    out->used = row_int(&reader, "used");
    out->began_at = row_int(&reader, "began_at");
    out->start = row_int(&reader, "range_start");
    out->end = row_int(&reader, "range_end");
    out->resumes = row_int(&reader, "resumes");
    return row_finish(&reader, "a count of downloads", err);
}

static bool is_resumed(const struct tally *latest, int64_t start)
{
    return latest->used && clock_now() - latest->began_at < RESUME_WITHIN_MS &&
           start > latest->start && (start >= latest->end || latest->resumes < MAX_RESUMES);
}

static bool is_same_click(const struct tally *latest, const struct download *download)
{
    return download->is_clicked && latest->used && latest->resumes < MAX_RESUMES &&
           llabs(clock_now() - latest->began_at) < SAME_CLICK_MS;
}

static bool count(struct db *db, const struct link *link, const struct download *download,
                  struct error *err)
{
    uint64_t limit = link->task.policy.release.max_downloads;
    int64_t start = (int64_t)download->offset;
    struct tally tally;

    if (limit == 0)
        return true;
    if (!read_tally(db, link, download->name, &tally, err))
        return false;
    if (is_resumed(&tally, start))
        tally.resumes += start < tally.end;
    else if (is_same_click(&tally, download))
        tally.resumes++;
    else if (link_downloads_left(link, tally.used))
        tally = (struct tally){.used = tally.used + 1, .began_at = clock_now()};
    else
        return fail_as(err, ERROR_GONE,
                       "you have used every download of this file: the policy allows %" PRIu64,
                       limit);
    return db_run(db, err,
                  "INSERT INTO link_downloads (link, name, used, began_at, range_start, range_end,"
                  " resumes) VALUES ($1, $2, $3, $4, $5, $6, $7) ON CONFLICT (link, name) DO UPDATE"
                  " SET used = $3, began_at = $4, range_start = $5, range_end = $6, resumes = $7",
                  link->id, download->name, tally.used, tally.began_at, start,
                  start + (int64_t)download->len, tally.resumes);
}

bool download_find(struct gateway *gateway, struct download *download, struct error *err)
{
    AUTO_LINK struct link link = {0};
    AUTO_JSON json_t *row = NULL;
    AUTO_DB struct db *db = NULL;

    /* The link is the caller's, and stands. */
    if (!db_connect(gateway->store, &db, err) ||
        !link_authorize(db, download->caller, download->link, &link, err))
        return false;

    /* The verdict listed the file. Its bytes are then found by their digest, never by a name. */
    if (!db_one(db, &row, err,
                "SELECT digest FROM release_files WHERE release_id = $1 AND name = $2",
                link.release, download->name))
        return false;
    if (!row)
        return fail_as(err, ERROR_NOT_FOUND, "the release has no such file");
    snprintf(download->digest.text, sizeof download->digest.text, "%s",
             json_get_text(row, "digest"));
    db_release(&db);

    /* Today's malware signatures have passed the release. */
    return rescan_release(gateway, link.release, err);
}

static bool record(struct db *db, void *context, struct error *err)
{
    const struct download *download = context;
    const struct principal *caller = download->caller;
    AUTO_LINK struct link link = {0};

    /* The link is checked again here, so no download begins after a revocation has committed. */
    if (!link_authorize(db, caller, download->link, &link, err))
        return false;

    /* The policy's limit leaves room for it. */
    if (!count(db, &link, download, err))
        return false;

    /* None begins unrecorded. */
    return audit_record(
        db, &(struct audit_event){caller->tenant, "downloaded", caller->name, link.job},
        json_pack("{ss ss ss sI sI}", "release", link.release, "name", download->name, "digest",
                  download->digest.text, "offset", (json_int_t)download->offset, "length",
                  (json_int_t)download->len),
        err);
}

bool download_record(struct gateway *gateway, struct download *download, struct error *err)
{
    return batch_commit(&gateway->downloads, gateway->store, record, download, err);
}

bool download_record_viewing(struct store *store, const struct principal *caller, const char *link,
                             struct error *err)
{
    AUTO_LINK struct link found = {0};
    AUTO_DB struct db *db = NULL;

    return db_begin_on(store, NULL, &db, err) && link_authorize(db, caller, link, &found, err) &&
           audit_record(db,
                        &(struct audit_event){caller->tenant, "viewed", caller->name, found.job},
                        json_pack("{ss}", "release", found.release), err) &&
           db_commit(db, err);
}
