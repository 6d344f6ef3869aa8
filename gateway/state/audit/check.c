#include "state/audit/check.h"

#include <inttypes.h>

#include "state/audit/audit.h"
#include "state/audit/export.h"

/* Is false. */
#define blame(check, first, last, err, ...)                                                        \
    ((check)->suspect_first = (first), (check)->suspect_last = (last),                             \
     fail_as(err, ERROR_CONFLICT, __VA_ARGS__))
#define blame_event(check, position, err, what)                                                    \
    blame(check, position, position, err, "event %" PRIu64 " " what, position)

static bool blame_missing(struct log_check *check, uint64_t end, const char *why, struct error *err)
{
    uint64_t first = check->frontier.size;

    if (end == first + 1)
        return blame(check, first, first, err, "event %" PRIu64 " is missing: %s", first, why);
    return blame(check, first, end - 1, err, "events %" PRIu64 " to %" PRIu64 " are missing: %s",
                 first, end - 1, why);
}

/* The first `agreed` events are known to be as they were. */
static bool compare_root(struct log_check *check, const struct tree_head *head, uint64_t agreed,
                         const char *whose, struct error *err)
{
    struct digest root;

    return frontier_root(&check->frontier, &root, err) &&
           (digest_equal(&root, &head->root) ||
            blame(check, agreed, head->size - 1, err,
                  "history was rewritten: events %" PRIu64 " to %" PRIu64
                  " are not all those that %s signed for",
                  agreed, head->size - 1, whose));
}

static bool add_header(struct log_check *check, const json_t *entry, struct error *err)
{
    const char *log = json_get_text(entry, "log");

    if (json_get_int(entry, "format") != EXPORT_FORMAT || !name_is_valid(log) ||
        !slice_to_text(slice_text(log), check->log, sizeof check->log))
        return fail_as(err, ERROR_INVALID,
                       "it does not start as the output of `lazaret audit export` does, or a newer "
                       "Lazaret wrote it");
    check->announced = (uint64_t)json_get_int(entry, "size");
    for (size_t i = 0; i < check->kept_count; i++)
        if (!origin_is_of(&check->kept[i].origin, log))
            return fail_as(err, ERROR_INVALID,
                           "this is the log of %s, and a kept checkpoint is of %s", log,
                           check->kept[i].origin.text);
    return true;
}

static bool add_checkpoint(struct log_check *check, const char *note, struct error *err)
{
    uint64_t size = check->frontier.size;
    struct checkpoint checkpoint;

    if (!checkpoint_open(slice_text(note), check->ring, &checkpoint, err))
        return blame(check, check->sealed, size - !!size, err, "after %" PRIu64 " events, %s", size,
                     err->text);
    if (checkpoint.head.size > size)
        return blame_missing(check, checkpoint.head.size, "a checkpoint signs for more", err);
    if (checkpoint.head.size < size || !origin_is_of(&checkpoint.origin, check->log))
        return blame(check, check->sealed, size - !!size, err,
                     "the checkpoint after %" PRIu64 " events belongs elsewhere", size);
    if (!compare_root(check, &checkpoint.head, check->sealed, "the log's next checkpoint", err))
        return false;
    check->sealed = size;
    check->checkpoints++;
    return true;
}

static bool check_opening(struct log_check *check, const json_t *entry, const json_t *leaf,
                          uint64_t position, struct error *err)
{
    const char *text = json_get_text(entry, "opening");
    AUTO_JSON json_t *opening = NULL;
    struct digest commitment;

    if (!text) {
        if (json_get_bool(entry, "withheld"))
            check->withheld++;
        else if (check->bare++ == 0)
            check->first_bare = position;
        return true;
    }
    if (!digest_bytes(slice_text(text), &commitment, err))
        return false;
    if (!json_text_is(json_object_get(leaf, "commitment"), digest_format(&commitment).text))
        return blame_event(check, position, err, "has had its details edited");
    if (!json_text_is(json_object_get(leaf, "type"), AUDIT_ERASURE))
        return true;
    if (!json_parse(slice_text(text), &opening, err))
        return false;
    check->erased += (uint64_t)json_get_int(json_object_get(opening, "details"), "events");
    return true;
}

static bool check_kept(struct log_check *check, struct error *err)
{
    for (size_t i = 0; i < check->kept_count; i++) {
        const struct tree_head *head = &check->kept[i].head;

        if (head->size != check->frontier.size)
            continue;
        if (!compare_root(check, head, check->confirmed, "the checkpoint that you kept", err))
            return false;
        check->confirmed = head->size;
    }
    return true;
}

static bool add_event(struct log_check *check, const json_t *entry, struct error *err)
{
    struct slice bytes = slice_text(json_get_text(entry, "leaf"));
    int64_t claimed = json_get_int(entry, "position");
    uint64_t position = check->frontier.size;
    AUTO_JSON json_t *leaf = NULL;
    struct hashes_text text;
    struct hashes made;

    if (claimed > (int64_t)position)
        return blame_missing(check, (uint64_t)claimed, "removed, or moved further on", err);
    if (!json_parse(bytes, &leaf, err) || !json_text_is(json_object_get(leaf, "log"), check->log))
        return blame_event(check, position, err, "was edited: it is not an event of this log");
    if (claimed != (int64_t)position || json_get_int(leaf, "position") != claimed)
        return blame(check, position, position, err,
                     "events were reordered or removed: in place of event %" PRIu64
                     " stands event %" PRId64,
                     position, json_get_int(leaf, "position"));
    if (!frontier_add(&check->frontier, bytes, &made, err))
        return false;
    hashes_format(&made, &text);
    struct slice stored = slice_text(json_get_text(entry, "hashes"));

    if (!slice_starts_with(stored, slice_head(slice_text(text.text), (size_t)2 * DIGEST_BYTES)))
        return blame_event(check, position, err, "was edited: it does not match its hash");
    if (!slice_is(stored, text.text)) {
        uint64_t first = position + 1 - (UINT64_C(1) << (made.count - 1));

        return blame(check, first, position, err,
                     "one of events %" PRIu64 " to %" PRIu64 " was edited, or the hash over them",
                     first, position);
    }
    return check_opening(check, entry, leaf, position, err) && check_kept(check, err);
}

bool log_check_add(struct log_check *check, const json_t *entry, struct error *err)
{
    if (!check->log[0])
        return add_header(check, entry, err);
    if (json_get_text(entry, "checkpoint"))
        return add_checkpoint(check, json_get_text(entry, "checkpoint"), err);
    return add_event(check, entry, err);
}

static bool check_complete(struct log_check *check, struct error *err)
{
    uint64_t size = check->frontier.size;

    for (size_t i = 0; i < check->kept_count; i++)
        if (check->kept[i].head.size > size)
            return blame_missing(check, check->kept[i].head.size,
                                 "the tail was cut, or the checkpoint that you kept is newer than "
                                 "this export",
                                 err);
    if (check->announced > size)
        return blame_missing(check, check->announced, "the export was cut short", err);
    return check->bare <= check->erased ||
           blame(check, check->first_bare, check->bare == 1 ? check->first_bare : size - 1, err,
                 "details were removed: %" PRIu64 " events lack theirs, the first being event "
                 "%" PRIu64 ", and the log records the erasure of %" PRIu64,
                 check->bare, check->first_bare, check->erased);
}

bool log_check_finish(struct log_check *check, struct error *err)
{
    uint64_t size = check->frontier.size;

    if (!check->log[0])
        return fail_as(err, ERROR_INVALID, "it is empty. `lazaret audit export` writes a log");
    return check_complete(check, err) &&
           ((check->checkpoints && check->sealed == size) ||
            blame(check, check->sealed, size - !!size, err,
                  "no checkpoint signs for the events from %" PRIu64 " on", check->sealed));
}

bool audit_verify_stored(struct db *db, struct helper *signer, const char *log, uint64_t *events,
                         struct error *err)
{
    AUTO_KEYRING struct keyring ring = {0};
    AUTO_JSON json_t *is_signed = NULL;
    struct log_export export = {.log = log};
    struct log_check check = {.ring = &ring};
    json_t *entry;
    size_t i;

    if (!log_extent(db, log, &export.size, err) ||
        !db_one(db, &is_signed, err, "SELECT size FROM audit_checkpoints LIMIT 1") ||
        (is_signed && !keyring_load(signer, &ring, err)))
        return false;
    while (!export.is_done) {
        AUTO_JSON json_t *entries = NULL;

        if (!log_export_next(db, &export, &entries, err))
            return false;
        json_array_foreach (entries, i, entry)
            if (!log_check_add(&check, entry, err))
                return false;
    }
    *events = check.frontier.size;
    return check_complete(&check, err);
}
