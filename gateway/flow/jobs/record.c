#include "flow/jobs/record.h"

#include "common/base/io.h"
#include "common/base/utf8.h"
#include "flow/access.h"
#include "flow/inputs/withhold.h"
#include "flow/jobs/visibility.h"
#include "state/audit/audit.h"
#include "state/store/blob.h"

#define LOG_MAX_BYTES (8 * MIB)
enum { ESCAPE_BYTES = 6 }; /* the most that utf8_add_visible makes of one byte */

static void add_lines(struct buffer *out, struct slice bytes)
{
    for (bool has_more = true; has_more;) {
        struct slice line, cell;

        has_more = slice_split(&bytes, '\n', &line);
        while (slice_split(&line, '\t', &cell)) {
            utf8_add_visible(out, cell);
            buffer_add_byte(out, '\t');
        }
        utf8_add_visible(out, cell);
        buffer_add_text(out, has_more ? "\n" : "");
    }
}

bool bytes_as_text(struct slice bytes, size_t max, json_t **out, struct error *err)
{
    AUTO_BUFFER struct buffer text = buffer_new(ESCAPE_BYTES * max + KIB);

    if (bytes.len <= max) {
        add_lines(&text, bytes);
    } else {
        add_lines(&text, slice_head(bytes, max / 2));
        buffer_printf(&text, "\n[%zu bytes left out]\n", bytes.len - max / 2 * 2);
        add_lines(&text, slice_skip(bytes, bytes.len - max / 2));
    }
    return buffer_ok(&text, err) && ((*out = json_string(buffer_text(&text))) || fail_memory(err));
}

bool log_as_text(int fd, size_t max, json_t **out, struct error *err)
{
    AUTO_UNMAP struct slice bytes = {0};

    return (fd < 0 || io_map(fd, &bytes, err)) && bytes_as_text(bytes, max, out, err);
}

bool job_audit_reading(struct gateway *gateway, const struct principal *caller, const char *id,
                       const char *type, struct error *err)
{
    struct audit_event event = {caller->tenant, type,
                                caller->roles & ROLE_AGENT ? ACTOR_AGENT : caller->name, id};
    AUTO_DB struct db *db = NULL;

    return db_begin_on(gateway->store, NULL, &db, err) &&
           audit_record(db, &event, json_object(), err) && db_commit(db, err);
}

static bool open_record(struct gateway *gateway, const struct principal *caller, const char *id,
                        access_rule *may_read, const char *type, struct job *job, struct error *err)
{
    AUTO_TASK struct task task = {0};
    AUTO_DB struct db *db = NULL;
    struct viewer viewer;

    if (!db_connect(gateway->store, &db, err) ||
        !viewer_identify(db, caller, id, &task, &viewer, err))
        return false;
    if (!may_read(&task, caller))
        return caller->roles & ROLE_AGENT
                   ? fail_as(err, ERROR_NOT_FOUND, "only readers of the job's inputs can read this")
                   : fail_withheld(&task, caller, ERROR_NOT_FOUND, "this", err);
    if (!job_load(db, id, job, err))
        return false;
    db_release(&db);
    return job_audit_reading(gateway, caller, id, type, err);
}

bool job_read_code(struct gateway *gateway, const struct principal *caller, const char *id,
                   json_t **out, struct error *err)
{
    AUTO_JOB struct job job = {0};

    if (!open_record(gateway, caller, id, may_read_code, "code-read", &job, err))
        return false;
    const json_t *source = job.source;

    *out = json_pack("{sO* sO? sO? s[sss]}", "plan", json_object_get(source, "plan"), "code",
                     json_object_get(source, "code"), "pull", json_object_get(source, "pull"),
                     "untrusted", "code", "plan", "pull");
    return *out || fail_memory(err);
}

static bool read_log(struct store *store, const char *blob, json_t **out, struct error *err)
{
    AUTO_CLOSE int fd = -1;

    return (!blob || blob_open(store, blob, &fd, err)) && log_as_text(fd, LOG_MAX_BYTES, out, err);
}

bool job_read_logs(struct gateway *gateway, const struct principal *caller, const char *id,
                   json_t **out, struct error *err)
{
    AUTO_JOB struct job job = {0};
    AUTO_JSON json_t *output = NULL;
    AUTO_JSON json_t *errors = NULL;

    if (!open_record(gateway, caller, id, may_read_rows, "logs-read", &job, err) ||
        !read_log(gateway->store, job.stdout_blob, &output, err) ||
        !read_log(gateway->store, job.stderr_blob, &errors, err))
        return false;
    *out = json_pack("{sO sO s[ss]}", "stdout", output, "stderr", errors, "untrusted", "stdout",
                     "stderr");
    return *out || fail_memory(err);
}

static json_t *list_of(const json_t *verdict, const char *key)
{
    json_t *list = json_object_get(verdict, key);

    return list ? json_incref(list) : json_array();
}

bool job_read_findings(struct gateway *gateway, const struct principal *caller, const char *id,
                       json_t **out, struct error *err)
{
    AUTO_JOB struct job job = {0};

    if (!open_record(gateway, caller, id, may_read_rows, "findings-read", &job, err))
        return false;
    const json_t *verdict = job.verdict;

    *out = json_pack("{ss? so so s[sss]}", "reason", job.reason, "findings",
                     list_of(verdict, "findings"), "notices", list_of(verdict, "notices"),
                     "untrusted", "reason", "findings", "notices");
    return *out || fail_memory(err);
}
