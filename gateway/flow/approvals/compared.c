#include "flow/approvals/compared.h"

#include "flow/access.h"
#include "flow/jobs/record.h"
#include "flow/jobs/source.h"
#include "state/jobs/job.h"
#include "state/store/blob.h"

enum { SHOWN_ROWS = 1000 };

struct earlier {
    struct job job;
    struct task task;
    struct policy policy; /* with the fields that its queries gave */
    int tables;
};

static void earlier_free(struct earlier *earlier)
{
    close_fd(&earlier->tables);
    policy_free(&earlier->policy);
    task_free(&earlier->task);
    job_free(&earlier->job);
}

static json_t *list_headings(const struct report_table *table)
{
    AUTO_JSON json_t *headings = json_array();

    for (size_t i = 0; i < table->view.columns.count; i++) {
        size_t column = table->view.columns.at[i];
        const char *title = table->displays[column].title;

        if (json_array_append_new(
                headings, json_string(title ? title : table->output->schema.fields[column].title)))
            return NULL;
    }
    return TAKE(headings);
}

/* The worker's words may quote a row, so they stay out of the error. Its rows are only shown. */
static bool add_table(const struct inspector *inspector, const struct earlier *earlier,
                      const struct report_table *table, json_t *tables, struct error *err)
{
    const struct output *output = table->output;
    AUTO_JSON json_t *args = json_pack("{ss si}", "table", output->pattern, "limit", SHOWN_ROWS);
    AUTO_REPLY struct reply reply = {0};
    struct order order = {"render",         "page", NAMES(CHECK_RENDER),
                          &earlier->policy, args,   .reads = FILES({"tables", earlier->tables})};

    if (!args || !call_worker(inspector, &order, &reply, err) ||
        !json_is_array(json_object_get(reply.data, "rows")))
        return fail_as(err, ERROR_UNAVAILABLE, "an earlier report could not be drawn just now");
    return json_push(tables,
                     json_pack("{ss so sO sI}", "title", output->pattern, "columns",
                               list_headings(table), "rows", json_object_get(reply.data, "rows"),
                               "total", (json_int_t)json_get_int(reply.data, "total")),
                     err);
}

/* Only its totals: the approver has no need of the rest. */
static bool list_tables(const struct gateway *gateway, struct earlier *earlier, json_t *tables,
                        struct error *err)
{
    const struct report *report = &earlier->policy.report;

    if (!source_apply(earlier->job.source, &earlier->task, err) ||
        !policy_with_fields(&earlier->task.policy, json_object_get(earlier->job.verdict, "fields"),
                            &earlier->policy, err) ||
        !blob_open(gateway->store, earlier->job.tables_blob, &earlier->tables, err))
        return false;
    for (const struct report_table *table = report->tables;
         table < report->tables + report->table_count; table++)
        if (output_totals(table->output, 0) && table->output->required &&
            !output_is_pattern(table->output) &&
            !add_table(&gateway->inspector, earlier, table, tables, err))
            return false;
    return true;
}

static bool add_job(struct gateway *gateway, const struct principal *caller, const char *id,
                    json_t *list, struct error *err)
{
    AUTO(earlier_free) struct earlier earlier = {.tables = -1};
    AUTO_JSON json_t *tables = json_array();
    AUTO_DB struct db *db = NULL;
    const char *problem = NULL;

    if (!db_connect(gateway->store, &db, err) || !job_load(db, id, &earlier.job, err) ||
        !task_load(db, earlier.job.task, &earlier.task, err))
        return false;
    db_release(&db);
    if (!may_approve(&earlier.task, caller))
        problem = "It is not yours to judge: you ordered it, or are not cleared for it.";
    else if (!earlier.job.tables_blob)
        problem = "Its rows have been disposed of.";
    else if (!job_audit_reading(gateway, caller, id, "compared", err) ||
             !list_tables(gateway, &earlier, tables, err))
        return false;
    else if (json_array_size(tables) == 0)
        problem = "Its totals are in files that cannot be shown here.";
    return json_push(
        list, json_pack("{ss ss? sO}", "job", id, "problem", problem, "tables", tables), err);
}

bool compared_add(struct gateway *gateway, const struct principal *caller, json_t *view,
                  struct error *err)
{
    bool is_held = json_text_is(json_object_get(view, "state"), job_state_names[JOB_HELD]);
    json_t *jobs = json_object_get(json_object_get(view, "verdict"), "compared_with"), *job;
    AUTO_JSON json_t *list = json_array();
    size_t i;

    json_array_foreach (is_held ? jobs : NULL, i, job)
        if (!add_job(gateway, caller, json_string_value(job), list, err))
            return false;
    return json_put(view, "compared_with", TAKE(list), err);
}
