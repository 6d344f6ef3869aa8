#include "flow/releases/sent.h"

#include <stdio.h>

#include "common/base/io.h"
#include "common/base/path.h"
#include "common/wire/differencing.h"
#include "common/wire/pack.h"
#include "flow/access.h"

struct sent sent_new(void)
{
    return (struct sent){.groups.history = -1};
}

void sent_free(struct sent *sent)
{
    close_fd(&sent->groups.history);
    json_release(&sent->groups.jobs);
}

/* A tenant gets its key when it first needs one. */
static bool read_key(struct store *store, const char *tenant, struct secret *out, struct error *err)
{
    AUTO_JSON json_t *row = NULL;
    AUTO_DB struct db *db = NULL;

    if (!db_connect(store, &db, err) ||
        !db_one(db, &row, err, "SELECT secret FROM group_keys WHERE tenant = $1", tenant))
        return false;
    db_release(&db);
    if (!row && !(secret_new("groups", out, err) && db_begin(store, &db, err) &&
                  db_one(db, &row, err,
                         "INSERT INTO group_keys (tenant, secret) VALUES ($1, $2) ON CONFLICT"
                         " (tenant) DO UPDATE SET secret = group_keys.secret RETURNING secret",
                         tenant, out->text) &&
                  db_commit(db, err)))
        return false;
    snprintf(out->text, sizeof out->text, "%s", json_get_text(row, "secret"));
    return true;
}

#define OF_RECIPIENTS "recipient IN (SELECT recipient FROM task_recipients WHERE task = $1)"

static bool count_records(struct db *db, const struct task *task, int64_t *out, struct error *err)
{
    AUTO_JSON json_t *row = NULL;

    if (!db_one(db, &row, err, "SELECT COUNT(*) AS count FROM sent_groups WHERE " OF_RECIPIENTS,
                task->id))
        return false;
    *out = json_get_int(row, "count");
    return true;
}

/* {id: true} of the recipients who could not simply read the rows. */
static bool list_non_readers(struct db *db, const struct task *task, json_t *out, struct error *err)
{
    AUTO_JSON json_t *recipients = NULL;
    json_t *recipient;
    size_t i;

    if (!task_recipients(db, task, &recipients, err))
        return false;
    json_array_foreach (recipients, i, recipient) {
        AUTO_PRINCIPAL struct principal user = {0};

        if (!principal_by_id(db, json_get_text(recipient, "id"), &user, err) ||
            (!may_read_rows(task, &user) && !json_put(out, user.user.text, json_true(), err)))
            return false;
    }
    return true;
}

/* {blob: {job, size, sent_to: {recipient: true}}}, newest first. Equal records are one. */
static bool list_records(struct db *db, const struct task *task, const json_t *recipients,
                         json_t *out, struct error *err)
{
    AUTO_JSON json_t *rows = NULL;
    json_t *row;
    size_t i;

    if (!db_all(db, &rows, err,
                "SELECT blob, size, job, recipient, state FROM sent_groups"
                " JOIN jobs ON jobs.id = job JOIN blobs ON digest = blob WHERE " OF_RECIPIENTS
                " AND state <> 'rejected' ORDER BY jobs.created_at DESC, job",
                task->id))
        return false;
    json_array_foreach (rows, i, row) {
        const char *blob = json_get_text(row, "blob"), *recipient = json_get_text(row, "recipient");

        if (!json_object_get(recipients, recipient))
            continue;
        if (!json_object_get(out, blob) &&
            !json_put(out, blob,
                      json_pack("{sO sO s{}}", "job", json_object_get(row, "job"), "size",
                                json_object_get(row, "size"), "sent_to"),
                      err))
            return false;
        if (json_text_is(json_object_get(row, "state"), "released") &&
            !json_put(json_object_get(json_object_get(out, blob), "sent_to"), recipient,
                      json_true(), err))
            return false;
    }
    return true;
}

static bool add_record(struct store *store, const char *blob, const json_t *record, bool was_sent,
                       struct sent_groups *out, struct error *err)
{
    uint64_t size = (uint64_t)json_get_int(record, "size");
    char name[sizeof HISTORY_OTHER + sizeof(struct id)];
    AUTO_CLOSE int fd = -1;
    struct writer header;

    snprintf(name, sizeof name, "%s%s", was_sent ? HISTORY_SENT : HISTORY_OTHER,
             json_get_text(record, "job"));
    writer_init(&header, out->history);
    pack_add_header(&header, slice_text(name), size);
    return writer_flush(&header, err) && blob_open(store, blob, &fd, err) &&
           io_copy(fd, 0, size, out->history, err) &&
           json_push(out->jobs, json_incref(json_object_get(record, "job")), err);
}

bool sent_read(const struct gateway *gateway, const struct task *task, struct sent *out,
               struct error *err)
{
    AUTO_JSON json_t *recipients = json_object();
    AUTO_JSON json_t *records = json_object();
    uint64_t room = gateway->config.limits.sent_groups_bytes;
    AUTO_DB struct db *db = NULL;
    const char *blob;
    json_t *record;

    /* The count comes first, so that whatever the list misses shows in sent_record. */
    if (!read_key(gateway->store, task->tenant, &out->key, err) ||
        !db_connect(gateway->store, &db, err) ||
        !count_records(db, task, &out->record_count, err) ||
        !list_non_readers(db, task, recipients, err) ||
        !list_records(db, task, recipients, records, err) ||
        !io_scratch_file(gateway->inspector.scratch, &out->groups.history, err))
        return false;
    db_release(&db);
    out->groups.key = out->key.text;
    out->groups.must_compare = json_object_size(recipients) > 0;
    out->groups.jobs = json_array();
    json_object_foreach (records, blob, record) {
        uint64_t size = (uint64_t)json_get_int(record, "size");
        bool was_sent =
            json_object_size(json_object_get(record, "sent_to")) == json_object_size(recipients);

        if ((out->groups.is_cut_short = size > room))
            break;
        room -= size;
        if (!add_record(gateway->store, blob, record, was_sent, &out->groups, err))
            return false;
    }
    return true;
}

bool sent_record(struct db *db, const struct task *task, const char *job, const struct sent *before,
                 const struct blob *groups, bool *is_current, struct error *err)
{
    int64_t count;

    if (!db_lock(db, path_format("sent in %s", task->tenant).text, err) ||
        !count_records(db, task, &count, err))
        return false;
    *is_current = count == before->record_count || !before->groups.must_compare;
    return !*is_current || (blob_record(db, groups, err) &&
                            db_run(db, err,
                                   "INSERT INTO sent_groups (recipient, job, blob)"
                                   " SELECT recipient, $2, $3 FROM task_recipients WHERE task = $1",
                                   task->id, job, groups->name.text));
}
