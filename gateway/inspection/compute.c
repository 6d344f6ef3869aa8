#include "inspection/compute.h"

#include <stdio.h>

#include "common/base/io.h"
#include "common/base/utf8.h"

/* Past sqlTime, for one call of a function that SQLite cannot interrupt. */
#define OVERRUN_MS (5 * SECOND_MS)

static const char *const compute_checks[] = {CHECK_COMPUTE, NULL};

/* One worker makes all the tables of one kind. */
struct round {
    const struct inspector *inspector;
    const struct policy *policy;
    const struct staging *staging;
    enum maker maker;
    bool has_job;
    int tables;
    struct computed *out;
};

void input_files_add(struct input_files *list, const struct policy *policy,
                     const struct staging *staging, enum input_view view)
{
    for (size_t i = 0; i < policy->input_count; i++) {
        const struct staged_input *staged = &staging->inputs[i];
        int rows = staged->rows;

        if (view != INPUTS_WHOLE && policy->inputs[i].disguised)
            rows = staged->is_disguised ? staged->disguised_rows : -1;
        if (view == INPUTS_FOR_SQL && policy->inputs[i].aggregate_only)
            continue;
        snprintf(list->names[i], sizeof list->names[i], "input:%s", policy->inputs[i].name);
        list->files[list->count++] = (struct named_fd){list->names[i], rows};
    }
}

void computed_free(struct computed *computed)
{
    policy_free(&computed->policy);
    reply_free(&computed->reply);
    for (size_t i = 0; i < COUNT(computed->files); i++)
        snapshot_free(&computed->files[i]);
}

static bool take_fields(const json_t *claim, json_t *list, struct error *err)
{
    const json_t *field;
    size_t i;

    json_array_foreach (claim, i, field) {
        const char *name = json_get_text(field, "name"), *type = json_get_text(field, "type");
        json_t *scale = json_object_get(field, "scale");

        if (!name || !type || !utf8_is_plain_line(slice_text(name)) ||
            (scale && !json_is_integer(scale)))
            return fail_as(err, ERROR_UNAVAILABLE, "the rules worker misdescribed a table");
        if (!json_push(list, json_pack("{ss ss sO*}", "name", name, "type", type, "scale", scale),
                       err))
            return false;
    }
    return true;
}

bool compute_resolve(const struct policy *policy, const json_t *claims, json_t *fields,
                     struct policy *out, struct error *err)
{
    for (size_t i = 0; i < policy->table_count; i++) {
        const char *name = policy->outputs[i].name;
        const json_t *claim = json_object_get(claims, name);

        if (claim && output_awaits_fields(&policy->outputs[i]) &&
            !(json_put(fields, name, json_array(), err) &&
              take_fields(claim, json_object_get(fields, name), err)))
            return false;
    }
    return policy_with_fields(policy, fields, out, err);
}

static bool is_due(const struct round *round, const struct output *output)
{
    return output->made_by == round->maker && (round->has_job || !output->from_job);
}

static json_t *list_due(const struct round *round)
{
    AUTO_JSON json_t *names = json_array();

    for (const struct output *output = round->policy->outputs;
         output < round->policy->outputs + round->policy->table_count; output++)
        if (is_due(round, output) && json_array_append_new(names, json_string(output->name)) != 0)
            return NULL;
    return TAKE(names);
}

static bool reject(const struct round *round, const char *reason)
{
    reply_finding(&round->out->reply, &(struct finding){.rule = CHECK_COMPUTE}, "%s", reason);
    return true;
}

static bool take_findings(const struct round *round, const struct reply *reply, struct error *err)
{
    json_t *finding;
    size_t i;

    json_array_foreach (reply->findings, i, finding)
        if (!json_put(finding, "rule", json_string(CHECK_COMPUTE), err) ||
            !json_push(round->out->reply.findings, json_incref(finding), err))
            return false;
    return true;
}

static bool call_rules(const struct round *round, json_t *names, int files, struct reply *reply,
                       struct error *err)
{
    const struct limits *limits = &round->inspector->limits;
    AUTO_JSON json_t *args =
        json_pack("{ss sO}", "made_by", maker_names[round->maker], "tables", names);
    AUTO_CLOSE int spare = -1;
    struct input_files reads = {.files = {{"tables", round->tables}}, .count = 1};
    struct call call;

    if (!args)
        return fail_memory(err);
    if (!io_scratch_file(round->inspector->scratch, &spare, err))
        return false;
    input_files_add(&reads, round->policy, round->staging,
                    round->maker == MADE_BY_SQL ? INPUTS_FOR_SQL : INPUTS_FOR_TOTALS);
    bool is_hasty =
        round->maker == MADE_BY_SQL && limits->sql_time + OVERRUN_MS < limits->worker_time;
    struct order order = {"rules",
                          "tables",
                          compute_checks,
                          round->policy,
                          args,
                          reads.files,
                          FILES({"files", files}, {"spare", spare}),
                          .time_ms = is_hasty ? limits->sql_time + OVERRUN_MS : 0};

    call_start(round->inspector, &order, &call);
    if (call_finish(&call, reply, err))
        return json_object_update(round->out->reply.checks, reply->checks) == 0
                   ? take_findings(round, reply, err)
                   : fail_memory(err);
    return call_ended_by_its_work(&call) &&
           reject(round, call.ending.kind == ENDING_TIMED_OUT && is_hasty
                             ? "a query ran past the sqlTime limit"
                             : err->text);
}

static struct snapshot *files_of(const struct round *round)
{
    return &round->out->files[round->maker == MADE_BY_SQL];
}

static bool freeze_files(const struct round *round, int pack, size_t count, struct error *err)
{
    struct snapshot *files = files_of(round);
    bool is_whole;

    if (!snapshot_of_pack(round->inspector, pack, files, err))
        return false;
    if (!files->is_frozen)
        return take_findings(round, &files->collection, err);
    is_whole = files->file_count == count;
    for (size_t i = 0; i < round->policy->table_count; i++)
        is_whole &= !is_due(round, &round->policy->outputs[i]) ||
                    snapshot_find(files, round->policy->outputs[i].pattern);
    return is_whole || fail(err, "the rules worker wrote other tables than it was asked for");
}

static bool resolve(const struct round *round, const struct reply *reply, struct error *err)
{
    struct computed *out = round->out;

    if (round->maker == MADE_BY_TOTALS && json_object_get(reply->data, "withheld"))
        reply_data(&out->reply, "withheld", json_incref(json_object_get(reply->data, "withheld")));
    policy_free(&out->policy);
    if (!compute_resolve(round->policy, json_object_get(reply->data, "fields"),
                         json_object_get(out->reply.data, "fields"), &out->policy, err))
        return err->kind == ERROR_INVALID && reject(round, err->text);
    for (size_t i = 0; i < out->policy.table_count; i++)
        if (is_due(round, &out->policy.outputs[i]) && output_awaits_fields(&out->policy.outputs[i]))
            return fail(err, "the rules worker left a table undescribed");
    return true;
}

static bool parse_files(const struct round *round, struct error *err)
{
    AUTO_REPLY struct reply reply = {0};
    AUTO_CLOSE int parsed = -1;
    uint64_t size;

    if (!io_scratch_file(round->inspector->scratch, &parsed, err))
        return false;
    struct order order = {"table",
                          "parse",
                          NAMES(CHECK_TABLE),
                          &round->out->policy,
                          .reads = FILES({"snapshot", files_of(round)->pack}),
                          .writes = FILES({"tables", parsed})};

    return call_worker(round->inspector, &order, &reply, err) &&
           take_findings(round, &reply, err) && io_size(parsed, &size, err) &&
           (lseek(round->tables, 0, SEEK_END) >= 0 || fail_errno(err, "seek in the tables")) &&
           io_copy(parsed, 0, size, round->tables, err);
}

static bool is_rejected(const struct round *round)
{
    return reply_has(&round->out->reply, ACTION_REJECT);
}

static bool run_round(const struct round *round, struct error *err)
{
    AUTO_JSON json_t *names = list_due(round);
    AUTO_REPLY struct reply reply = {0};
    AUTO_CLOSE int pack = -1;

    if (!names)
        return fail_memory(err);
    if (json_array_size(names) == 0 || is_rejected(round))
        return true;
    return io_scratch_file(round->inspector->scratch, &pack, err) &&
           call_rules(round, names, pack, &reply, err) &&
           (is_rejected(round) || freeze_files(round, pack, json_array_size(names), err)) &&
           (is_rejected(round) || resolve(round, &reply, err)) &&
           (is_rejected(round) || parse_files(round, err));
}

/* Totals read only inputs, so they can all come first. */
static bool run_rounds(struct round round, struct error *err)
{
    struct reply *reply = &round.out->reply;

    *reply = reply_new();
    reply_check(reply, CHECK_COMPUTE, "lazaret " LAZARET_VERSION);
    reply_data(reply, "fields", json_object());
    round.maker = MADE_BY_TOTALS;
    if (reply->failed)
        return fail_memory(err);
    if (!run_round(&round, err))
        return false;
    round.maker = MADE_BY_SQL;
    return run_round(&round, err);
}

bool compute_tables(const struct inspector *inspector, const struct policy *policy,
                    const struct staging *staging, int tables, struct computed *out,
                    struct error *err)
{
    return run_rounds(
        (struct round){inspector, policy, staging, .has_job = true, .tables = tables, .out = out},
        err);
}

bool compute_for_job(const struct inspector *inspector, const struct policy *policy,
                     const struct staging *staging, struct computed *out, struct error *err)
{
    AUTO_CLOSE int tables = -1;

    return io_scratch_file(inspector->scratch, &tables, err) &&
           run_rounds((struct round){inspector, policy, staging, .tables = tables, .out = out},
                      err);
}

bool computed_csv(const struct inspector *inspector, const struct computed *computed,
                  const struct output *table, int *fd, struct error *err)
{
    const struct snapshot *files = &computed->files[table->made_by == MADE_BY_SQL];
    const struct snapshot_file *file =
        files->is_frozen ? snapshot_find(files, table->pattern) : NULL;

    *fd = -1;
    return !file || (io_scratch_file(inspector->scratch, fd, err) &&
                     io_copy(files->pack, file->offset, file->size, *fd, err));
}
