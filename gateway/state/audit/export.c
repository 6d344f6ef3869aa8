#include "state/audit/export.h"

#include <sys/param.h>

#include "state/audit/audit.h"
#include "state/audit/tree.h"

enum { BATCH = 500 };

bool log_extent(struct db *db, const char *log, uint64_t *out, struct error *err)
{
    AUTO_JSON json_t *row = NULL;

    if (!db_one(db, &row, err, "SELECT MAX(size) AS size FROM audit_checkpoints WHERE log = $1",
                log) ||
        !tree_size(db, log, out, err))
        return false;
    *out = MAX(*out, (uint64_t)json_get_int(row, "size"));
    return true;
}

static json_t *event_entry(const json_t *row)
{
    const char *opening = json_get_text(row, "opening");
    bool is_withheld = json_get_bool(row, "withheld");

    if (is_withheld || slice_is(slice_text(opening), AUDIT_ERASED_OPENING))
        opening = NULL;
    return json_pack("{sO sO sO ss* sO*}", "position", json_object_get(row, "position"), "leaf",
                     json_object_get(row, "leaf"), "hashes", json_object_get(row, "hashes"),
                     "opening", opening, "withheld", is_withheld ? json_true() : NULL);
}

/* Each checkpoint follows the last event that it covers. */
static bool merge(const json_t *events, const json_t *checkpoints, json_t *out, struct error *err)
{
    size_t next_event = 0, next_checkpoint = 0;

    for (;;) {
        const json_t *event = json_array_get(events, next_event);
        const json_t *checkpoint = json_array_get(checkpoints, next_checkpoint);
        json_t *entry;

        if (!event && !checkpoint)
            return true;
        if (event &&
            (!checkpoint || json_get_int(event, "position") < json_get_int(checkpoint, "size"))) {
            entry = event_entry(event);
            next_event++;
        } else {
            entry = json_pack("{sO}", "checkpoint", json_object_get(checkpoint, "note"));
            next_checkpoint++;
        }
        if (!json_push(out, entry, err))
            return false;
    }
}

bool log_export_next(struct db *db, struct log_export *export, json_t **out, struct error *err)
{
    AUTO_JSON json_t *checkpoints = NULL;
    AUTO_JSON json_t *events = NULL;
    int64_t start = (int64_t) export->next, end = (int64_t) export->size;

    *out = export->has_begun ? json_array()
                             : json_pack("[{si ss sI}]", "format", EXPORT_FORMAT, "log",
                                         export->log, "size", (json_int_t)end);
    if (!db_all(db, &events, err,
                "SELECT e.position, leaf, hashes, opening_json AS opening, type, task"
                " FROM audit_events e"
                " LEFT JOIN audit_details d ON d.log = e.log AND d.position = e.position"
                " LEFT JOIN jobs ON jobs.id = d.job"
                " WHERE e.log = $1 AND e.position >= $2 AND e.position < $3"
                " ORDER BY e.position LIMIT $4",
                export->log, start, end, (int64_t)BATCH) ||
        (export->withhold && !export->withhold(db, export->context, events, err)))
        return false;
    if (json_array_size(events) == BATCH)
        end = json_get_int(json_array_get(events, BATCH - 1), "position") + 1;
    if (!db_all(db, &checkpoints, err,
                "SELECT size, note FROM audit_checkpoints WHERE log = $1 AND size > $2"
                " AND size <= $3 ORDER BY size",
                export->log, export->has_begun ? start : -1, end))
        return false;
    export->has_begun = true;
    export->next = (uint64_t)end;
    export->is_done = export->next == export->size;
    return merge(events, checkpoints, *out, err);
}
