#include "flow/agent/rehearse.h"

#include "common/base/io.h"
#include "common/wire/pack.h"
#include "flow/access.h"
#include "flow/agent/booking.h"
#include "flow/agent/sample_inputs.h"
#include "flow/jobs/record.h"
#include "flow/jobs/source.h"
#include "flow/jobs/visibility.h"
#include "inspection/inspect.h"

#define SHOWN_LOG_BYTES (64 * KIB)
#define SHOWN_INPUT_BYTES (16 * KIB)
enum { SHOWN_TABLE_ROWS = 20 };

struct rehearsal {
    struct assignment assignment;
    const struct backend *backend;
    struct staging staging;
    struct instance instance;
    struct snapshot snapshot;
    struct inspection inspection;
    bool is_exact, has_begun;
    uint64_t left;
};

static void rehearsal_free(struct rehearsal *rehearsal)
{
    inspection_free(&rehearsal->inspection);
    snapshot_free(&rehearsal->snapshot);
    instance_free(&rehearsal->instance);
    staging_free(&rehearsal->staging);
}

static bool run_code(struct rehearsal *rehearsal, struct error *err)
{
    const struct backend *backend = rehearsal->backend;

    rehearsal->has_begun = true;
    return (!backend->prepare ||
            backend->prepare(&rehearsal->assignment, &rehearsal->instance, err)) &&
           backend->produce(&rehearsal->assignment, &rehearsal->instance, err);
}

/* Code that failed early leaves the inspection with no tables, just when its author needs them. */
static bool compute_what_code_read(struct rehearsal *rehearsal, struct error *err)
{
    const struct assignment *job = &rehearsal->assignment;
    struct computed *computed = &rehearsal->inspection.computed;

    return computed->reply.checks || !policy_computes(job->policy) ||
           compute_for_job(&job->gateway->inspector, job->policy, job->staging, computed, err);
}

/* {name: text}, which the agent sent in place of code. */
static bool collect_files(const struct inspector *inspector, json_t *files, struct snapshot *out,
                          struct error *err)
{
    AUTO_CLOSE int pack = -1;
    struct writer writer;
    const char *name;
    json_t *text;

    if (!io_memory_file(&pack, err))
        return false;
    writer_init(&writer, pack);
    json_object_foreach (files, name, text)
        pack_add(&writer, slice_text(name),
                 slice_of(json_string_value(text), json_string_length(text)));
    return writer_flush(&writer, err) && snapshot_of_pack(inspector, pack, out, err);
}

static bool check_sent_files(json_t *files, struct error *err)
{
    bool is_sound = !files || json_is_object(files);
    const char *name;
    json_t *text;

    json_object_foreach (files, name, text)
        is_sound &= json_is_string(text) && name[0] && strlen(name) <= PACK_MAX_NAME;
    return is_sound || fail_as(err, ERROR_INVALID, "\"files\" must give the text of each name");
}

static bool perform(struct rehearsal *rehearsal, const struct task *task, struct error *err)
{
    const struct assignment *job = &rehearsal->assignment;
    const struct inspector *inspector = &job->gateway->inspector;
    struct instance *instance = &rehearsal->instance;
    struct inspection_order order = {&task->policy, &rehearsal->staging, &rehearsal->snapshot,
                                     task->classification, .render = false};
    json_t *files = json_object_get(job->source, "files");
    struct error later;

    if (!sample_inputs_stage(inspector, &task->policy, &rehearsal->staging, &rehearsal->is_exact,
                             err))
        return false;
    bool is_collected =
        run_code(rehearsal, err) &&
        (instance->code ||
         (files ? collect_files(inspector, files, &rehearsal->snapshot, err)
                : rehearsal->backend->collect(job, instance, &rehearsal->snapshot, err)));

    return rehearsal->backend->dispose(job, instance, is_collected ? err : &later) &&
           is_collected &&
           (instance->code || inspect_snapshot(inspector, &order, &rehearsal->inspection, err)) &&
           compute_what_code_read(rehearsal, err);
}

static const char *code_of(const struct rehearsal *rehearsal)
{
    const struct verdict *verdict = &rehearsal->inspection.verdict;

    if (rehearsal->instance.code)
        return rehearsal->instance.code;
    if (verdict->outcome != OUTCOME_PASS)
        return verdict->outcome == OUTCOME_FAIL ? CODE_CHECKS_FAILED : CODE_INSPECTION_UNFINISHED;
    return NULL;
}

static json_t *reason_of(const struct rehearsal *rehearsal)
{
    const struct instance *instance = &rehearsal->instance;
    json_t *check;
    size_t i;

    if (instance->code)
        return json_visible(slice_text(instance->reason), sizeof instance->reason);
    json_array_foreach (json_object_get(rehearsal->inspection.verdict.document, "checks"), i, check)
        if (json_get_text(check, "reason"))
            return json_incref(json_object_get(check, "reason"));
    return json_null();
}

static bool add_text(json_t *object, const char *key, int fd, size_t max, struct error *err)
{
    json_t *text;

    return log_as_text(fd, max, &text, err) && json_put(object, key, text, err);
}

/* A line end between quotes ends no row. */
static struct slice first_rows(struct slice csv)
{
    size_t len = 0, rows = 0;

    for (bool is_quoted = false; len < csv.len && rows <= SHOWN_TABLE_ROWS; len++) {
        is_quoted ^= csv.ptr[len] == '"';
        rows += csv.ptr[len] == '\n' && !is_quoted;
    }
    return slice_head(csv, len);
}

static bool add_table(const struct rehearsal *rehearsal, const struct output *table, json_t *tables,
                      struct error *err)
{
    AUTO_UNMAP struct slice csv = {0};
    AUTO_CLOSE int fd = -1;
    json_t *text;

    if (!computed_csv(&rehearsal->assignment.gateway->inspector, &rehearsal->inspection.computed,
                      table, &fd, err))
        return false;
    return fd < 0 || (io_map(fd, &csv, err) &&
                      bytes_as_text(first_rows(csv), SHOWN_INPUT_BYTES, &text, err) &&
                      json_put(tables, table->name, text, err));
}

static bool add_texts(const struct rehearsal *rehearsal, json_t *result, struct error *err)
{
    const struct policy *policy = rehearsal->assignment.policy;

    for (size_t i = 0; i < policy->input_count; i++)
        if (!add_text(json_object_get(result, "inputs"), policy->inputs[i].name,
                      rehearsal->staging.inputs[i].csv, SHOWN_INPUT_BYTES, err))
            return false;
    for (size_t i = 0; i < policy->table_count; i++)
        if (!add_table(rehearsal, &policy->outputs[i], json_object_get(result, "tables"), err))
            return false;
    return add_text(result, "stdout", rehearsal->instance.stdout_file, SHOWN_LOG_BYTES, err) &&
           add_text(result, "stderr", rehearsal->instance.stderr_file, SHOWN_LOG_BYTES, err);
}

static bool describe(const struct rehearsal *rehearsal, json_t **out, struct error *err)
{
    const struct instance *instance = &rehearsal->instance;
    const struct verdict *verdict = &rehearsal->inspection.verdict;
    json_t *findings = json_object_get(verdict->document, "findings");
    const char *code = code_of(rehearsal);
    AUTO_JSON json_t *result = json_pack(
        "{ss ss ss? so so si sI sI sb s{} s{} s[sssss]}", "id", rehearsal->assignment.job,
        "verdict", outcome_names[instance->code ? OUTCOME_FAIL : verdict->outcome], "code", code,
        "reason", reason_of(rehearsal), "findings", findings ? json_incref(findings) : json_array(),
        "approvals_needed", (int)verdict->approvals_needed, "cpu_ms", (json_int_t)instance->cpu_ms,
        "rehearsals_left", (json_int_t)rehearsal->left, "inputs_meet_constraints",
        rehearsal->is_exact, "inputs", "tables", "untrusted", "findings", "reason", "stderr",
        "stdout", "tables");

    if (!(result || fail_memory(err)) || !add_texts(rehearsal, result, err))
        return false;
    *out = TAKE(result);
    return true;
}

static bool book(struct rehearsal *rehearsal, const char *task_id, struct task *task,
                 struct error *err)
{
    struct assignment *job = &rehearsal->assignment;
    AUTO_DB struct db *db = NULL;

    if (!db_begin_on(job->gateway->store, task_id, &db, err) ||
        !task_load(db, task_id, task, err) || !source_apply(job->source, task, err))
        return false;
    job->tenant = task->tenant;
    return may_run_jobs(task, err) && backend_for(job, &rehearsal->backend, err) &&
           booking_begin(db, task, job, &rehearsal->left, err) && db_commit(db, err);
}

bool rehearse(struct gateway *gateway, const struct principal *agent, const char *task_id,
              json_t *order, json_t **out, struct error *err)
{
    AUTO_JSON json_t *source = NULL;
    AUTO_TASK struct task task = {0};
    struct id id;

    if (!is_agent_of(agent, task_id))
        return fail_as(err, ERROR_NOT_FOUND, "there is no such task");
    if (!check_sent_files(json_object_get(order, "files"), err) ||
        !source_accept(gateway, task_id, order, &source, err) || !id_new("rehearsal", &id, err))
        return false;
    AUTO(rehearsal_free)
    struct rehearsal rehearsal = {
        .assignment = {.gateway = gateway,
                       .task = task_id,
                       .job = id.text,
                       .profile = &task.profile,
                       .policy = &task.policy,
                       .source = source,
                       .inspector = &gateway->inspector,
                       .cancel = *gateway->inspector.cancel},
        .instance = instance_new(),
    };

    if (!book(&rehearsal, task_id, &task, err))
        return false;
    rehearsal.assignment.staging = &rehearsal.staging;
    bool is_performed = perform(&rehearsal, &task, err);

    booking_end(&rehearsal.assignment, is_performed || rehearsal.has_begun);
    /* The text may quote a worker that read the code's files, and a failed request is logged. */
    if (!is_performed && rehearsal.has_begun)
        return fail_as(err, ERROR_UNAVAILABLE, "the rehearsal's outputs could not be checked");
    return is_performed && describe(&rehearsal, out, err);
}
