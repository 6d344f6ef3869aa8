#include "server/web/grid_rows.h"

#include <sys/param.h>

#include "common/base/io.h"
#include "compliance/retention/report_index.h"
#include "inspection/snapshot.h"
#include "state/node/log.h"

#define OUTLINE_MAX_BYTES (64 * MIB)
/* Up to this size of typed rows, reading them all costs less than starting the worker. */
#define SMALL_TABLES_BYTES (128 * KIB)

static const char *const render_checks[] = {CHECK_RENDER, NULL};

void stored_report_free(struct stored_report *report)
{
    policy_free(&report->policy);
    if (report->gateway)
        close_fd(&report->tables);
}

bool stored_report_open(const struct gateway *gateway, const struct task *task,
                        const struct job *job, struct stored_report *out, struct error *err)
{
    AUTO(blob_reader_close) struct blob_reader *reader = NULL;

    *out = (struct stored_report){
        gateway, task, job, .withheld = json_object_get(job->verdict, "withheld"), .tables = -1};
    if (!blob_reader_open(gateway->store, job->tables_blob, &reader, err))
        return false;
    out->is_large = blob_reader_size(reader) > SMALL_TABLES_BYTES;
    return policy_with_fields(&task->policy, json_object_get(job->verdict, "fields"), &out->policy,
                              err);
}

static bool open_tables(struct stored_report *report, struct error *err)
{
    return report->tables >= 0 ||
           blob_open(report->gateway->store, report->job->tables_blob, &report->tables, err);
}

/* A worker's own words may quote a row, and this error reaches the log. */
static bool fail_unavailable(struct error *err)
{
    return fail_as(err, ERROR_UNAVAILABLE, "the report could not be drawn just now");
}

/* `out` may be NULL. */
static bool ask(const struct stored_report *report, struct order order, json_t **out,
                struct error *err)
{
    AUTO_REPLY struct reply reply = {0};

    order.worker = "render";
    order.checks = render_checks;
    order.policy = &report->policy;
    if (!call_worker(&report->gateway->inspector, &order, &reply, err))
        return fail_unavailable(err);
    if (out)
        *out = json_incref(reply.data);
    return true;
}

/* All the rows can stand in for an index that cannot be read. */
static void note_unread(const struct stored_report *report, const struct error *err)
{
    log_error("report-index-not-read", err, json_pack("{ss}", "job", report->job->id));
}

static bool is_kept(const struct stored_report *report, struct report_index *index)
{
    struct error err;

    if (report->is_large && !report_index_find(index, &err))
        note_unread(report, &err);
    return index->answer != NULL;
}

static bool draw_outline(struct stored_report *report, json_t *args, json_t **out,
                         struct error *err)
{
    const struct inspector *inspector = &report->gateway->inspector;
    AUTO_BUFFER struct buffer text = buffer_new(OUTLINE_MAX_BYTES);
    AUTO_SNAPSHOT struct snapshot written = {0};
    AUTO_CLOSE int pack = -1;

    if (!open_tables(report, err) || !io_scratch_file(inspector->scratch, &pack, err))
        return false;
    struct order order = {.operation = "render",
                          .args = args,
                          .reads = FILES({"tables", report->tables}),
                          .writes = FILES({"json", pack})};

    if (!ask(report, order, NULL, err) || !snapshot_of_pack(inspector, pack, &written, err) ||
        !written.is_frozen)
        return fail_unavailable(err);
    const struct snapshot_file *file = snapshot_find(&written, "report.json");
    void *bytes = file ? buffer_extend(&text, file->size) : NULL;

    if (!bytes)
        return fail_unavailable(err);
    return io_read_at(written.pack, bytes, text.len, file->offset, err) &&
           json_parse(buffer_slice(&text), out, err);
}

bool stored_report_outline(struct stored_report *report, json_t **out, struct error *err)
{
    AUTO_JSON json_t *args =
        json_pack("{s[s] ss sO*}", "formats", "json", "classification",
                  classification_names[report->task->classification], "withheld", report->withheld);
    AUTO_REPORT_INDEX struct report_index index = {report->gateway->store, report->job,
                                                   .question = args};

    if (is_kept(report, &index)) {
        *out = TAKE(index.answer);
        return true;
    }
    if (!draw_outline(report, args, out, err))
        return false;
    if (report->is_large)
        report_index_keep(&index, *out, -1, true);
    return true;
}

static bool compare(struct stored_report *report, struct stored_report *earlier, json_t *args,
                    json_t **out, struct error *err)
{
    if (!open_tables(report, err) || !open_tables(earlier, err) ||
        !json_put(args, "earlier",
                  json_pack("{sO sO*}", "policy", earlier->policy.document, "withheld",
                            earlier->withheld),
                  err))
        return false;
    struct order order = {.operation = "page",
                          .args = args,
                          .reads = FILES({"tables", report->tables}, {"earlier", earlier->tables})};

    return ask(report, order, out, err);
}

static bool read_picked(const struct stored_report *report, struct report_index *index,
                        const json_t *args, json_t **out, struct error *err)
{
    int64_t first = MIN(json_get_int(args, "offset"), index->row_count);
    int64_t count = MIN(json_get_int(args, "limit"), index->row_count - first);
    AUTO_JSON json_t *picked = json_pack(
        "{sO sI}", "shape", json_object_get(index->answer, "shape"), "count", (json_int_t)count);
    AUTO_JSON json_t *data = NULL;
    AUTO_CLOSE int rows = -1;

    if (!io_scratch_file(report->gateway->inspector.scratch, &rows, err) ||
        !report_index_pick(index, first, count, rows, err))
        return false;
    struct order order = {.operation = "picked", .args = picked, .reads = FILES({"rows", rows})};

    if (!ask(report, order, &data, err))
        return false;
    if (json_object_update_missing(data, index->answer) != 0)
        return fail_memory(err);
    *out = TAKE(data);
    return true;
}

static bool is_search(const json_t *args)
{
    return json_get_text(args, "filter")[0] || json_array_size(json_object_get(args, "conditions"));
}

static bool is_plain(const json_t *args)
{
    return !is_search(args) && !json_get_text(args, "sort")[0] && !json_get_int(args, "line");
}

/* A search that fills one page has no second to be quick for, and leaves no trace. */
static bool read_all(struct stored_report *report, const struct report_index *index, json_t *args,
                     json_t **out, struct error *err)
{
    AUTO_CLOSE int entries = -1;

    if (!open_tables(report, err) ||
        (report->is_large && !io_scratch_file(report->gateway->inspector.scratch, &entries, err)))
        return false;
    struct order order = {.operation = "page",
                          .args = args,
                          .reads = FILES({"tables", report->tables}),
                          .writes = FILES({report->is_large ? "index" : NULL, entries})};

    if (!ask(report, order, out, err))
        return false;
    if (report->is_large &&
        (!is_search(args) || json_get_int(*out, "total") > json_get_int(args, "limit"))) {
        AUTO_JSON json_t *answer = json_copy(*out);

        json_object_del(answer, "rows");
        report_index_keep(index, answer, entries, is_plain(args));
    }
    return true;
}

bool stored_report_page(struct stored_report *report, struct stored_report *earlier, json_t *args,
                        json_t **out, struct error *err)
{
    if (!json_put(args, "withheld", json_pack("O?", report->withheld), err))
        return false;
    if (earlier)
        return compare(report, earlier, args, out, err);
    AUTO_JSON json_t *view = json_copy(args);
    AUTO_REPORT_INDEX struct report_index index = {report->gateway->store, report->job,
                                                   .question = view};

    json_object_del(view, "offset");
    json_object_del(view, "limit");
    if (is_kept(report, &index)) {
        if (read_picked(report, &index, args, out, err))
            return true;
        note_unread(report, err);
    }
    return read_all(report, &index, args, out, err);
}
