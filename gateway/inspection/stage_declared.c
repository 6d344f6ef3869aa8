/* Staging inputs whose fields are known: a worker for each file, several at once. */
#include "common/base/io.h"
#include "common/policy/settings.h"
#include "inspection/stage_parts.h"

enum { FILES_AT_ONCE = POLICY_MAX_INPUTS };

void staging_free(struct staging *staging)
{
    while (staging->count) {
        struct staged_input *input = &staging->inputs[--staging->count];

        close_fd(&input->rows);
        close_fd(&input->csv);
        if (input->is_disguised)
            close_fd(&input->disguised_rows);
        json_release(&input->notices);
    }
    json_release(&staging->files);
    json_release(&staging->findings);
    fingerprints_free(&staging->fingerprints);
}

void stagers_free(struct stagers *stagers)
{
    AUTO_FREE struct stager *each = TAKE(stagers->each);

    for (; each && stagers->finished < stagers->started; stagers->finished++)
        call_abandon(&each[stagers->finished].call);
    for (struct stager *stager = each; stager && stager->file; stager++) {
        policy_free(&stager->own);
        close_fd(&stager->rows);
        close_fd(&stager->csv);
    }
}

static bool choose_policy(const struct policy *policy, const struct input *input,
                          struct stager *stager, struct error *err)
{
    const struct export_file *file = stager->file;
    AUTO_JSON json_t *settings = json_object();

    stager->policy = policy;
    if (!file->settings && !file->layout && !input_has_computed(input))
        return true;
    stager->policy = &stager->own;
    return settings_merge(settings, file->settings, err) &&
           settings_merge(settings, file->layout, err) &&
           settings_policy(policy, input, input->name, settings, &stager->own, err);
}

/* An input that goes through steps gets its CSV afterwards, and needs a file's own only for the
 * columns that the policy does not declare. */
static bool prepare(const struct stagers *stagers, const struct export_file *file,
                    struct stager *stager, struct error *err)
{
    const struct input *input = policy_input(stagers->policy, file->input);
    bool has_csv =
        stagers->with_csv && (input->all_columns || stage_is_direct(stagers->policy, input, file));

    *stager = (struct stager){.file = file, .rows = -1, .csv = -1};
    return choose_policy(stagers->policy, input, stager, err) &&
           io_scratch_file(stagers->inspector->scratch, &stager->rows, err) &&
           (!has_csv || io_scratch_file(stagers->inspector->scratch, &stager->csv, err)) &&
           json_push(stagers->out->files,
                     json_pack("{ss sO*}", "name", file->input, "settings", file->settings), err);
}

static void start_more(struct stagers *stagers)
{
    while (stagers->started < stagers->exports->count &&
           stagers->started < stagers->finished + FILES_AT_ONCE) {
        struct stager *stager = &stagers->each[stagers->started++];
        AUTO_JSON json_t *args = json_pack("{ss}", "input", stager->file->input);
        struct order order = {
            .worker = "table",
            .operation = "stage",
            .checks = stage_checks,
            .policy = stager->policy,
            .args = args,
            .reads = FILES({"export", stager->file->fd}),
            .writes = FILES({"rows", stager->rows}, {stager->csv >= 0 ? "csv" : NULL, stager->csv}),
        };

        call_start(stagers->inspector, &order, &stager->call);
    }
}

bool stage_begin_declared(const struct inspector *inspector, const struct policy *policy,
                          const struct exports *exports, bool with_csv, struct stagers *stagers,
                          struct error *err)
{
    struct staging *out = stagers->out;
    int files[EXPORTS_MAX];

    *stagers = (struct stagers){
        out,     inspector, policy,
        exports, with_csv,  .each = calloc(exports->count + 1, sizeof(struct stager))};
    if (!stagers->each || !(out->findings = json_array()) || !(out->files = json_array()))
        return fail_memory(err);
    for (size_t i = 0; i < exports->count; i++) {
        files[i] = exports->files[i].fd;
        if (!prepare(stagers, &exports->files[i], &stagers->each[i], err))
            return false;
    }
    if (!fingerprints_open(files, exports->count, &out->fingerprints, err))
        return false;
    start_more(stagers);
    return true;
}

/* Two files may differ in an amount's currency only if another field says which each row has. */
static bool check_currencies(const struct stager *stager, const json_t *found, json_t *earlier,
                             struct error *err)
{
    const struct schema *schema = &policy_input(stager->policy, stager->file->input)->schema;
    json_t *each, *other;
    size_t i, j;

    json_array_foreach (found, i, each) {
        const char *name = json_get_text(each, "field");
        size_t field = name ? schema_find(schema, name) : NO_COLUMN;

        if (field == NO_COLUMN || i >= schema->field_count)
            return fail_as(err, ERROR_UNAVAILABLE, "the table worker's reply is malformed");
        json_array_foreach (earlier, j, other)
            if (json_text_is(json_object_get(other, "field"), name) &&
                !json_equal(json_object_get(each, "sign"), json_object_get(other, "sign")) &&
                !(json_get_bool(each, "is_said") && json_get_bool(other, "is_said")))
                return fail_as(err, ERROR_BAD_INPUT,
                               "%s has %s in another currency than a file before it. Declare a "
                               "field that has each row's ISO 4217 code",
                               export_name(stager->file).text, schema->fields[field].name);
    }
    return !found || json_array_extend(earlier, (json_t *)found) == 0 || fail_memory(err);
}

static bool finish_file(struct stagers *stagers, json_t *notices, json_t *currencies,
                        struct error *err)
{
    struct stager *stager = &stagers->each[stagers->finished++];
    AUTO_REPLY struct reply reply = {0};

    if (!call_finish(&stager->call, &reply, err))
        return false;
    start_more(stagers);
    return stage_note_settings(stager->file, notices, err) &&
           stage_take_reply(&reply, stager->file, stagers->out->findings, notices, err) &&
           check_currencies(stager, json_object_get(reply.data, "currencies"), currencies, err);
}

static bool finish_input(struct stagers *stagers, const struct input *input, struct error *err)
{
    struct staged_input *out = &stagers->out->inputs[stagers->out->count++];
    struct stager *first = &stagers->each[stagers->finished];
    size_t count = exports_of_input(stagers->exports, stagers->finished);
    size_t findings = json_array_size(stagers->out->findings);
    AUTO_JSON json_t *currencies = json_array();

    *out = (struct staged_input){.rows = -1, .csv = -1, .notices = json_array()};
    for (size_t i = 0; i < count; i++)
        if (!finish_file(stagers, out->notices, currencies, err))
            return false;
    if (json_array_size(stagers->out->findings) > findings)
        return true;
    if (!stage_is_direct(stagers->policy, input, first->file))
        return stage_steps(stagers, input, first, count, out, err);
    out->rows = take_fd(&first->rows);
    out->csv = take_fd(&first->csv);
    return true;
}

bool stage_await(struct stagers *stagers, struct error *err)
{
    bool staged = true;

    if (!stagers || !stagers->each)
        return true;
    for (size_t i = 0; staged && i < stagers->policy->input_count; i++)
        staged = finish_input(stagers, &stagers->policy->inputs[i], err);
    stagers_free(stagers);
    return staged && stage_check_findings(stagers->out->findings, err) &&
           stage_pseudonyms(stagers->inspector, stagers->policy, stagers->with_csv, stagers->out,
                            err);
}

bool stage_declared(const struct inspector *inspector, const struct policy *policy,
                    const struct exports *exports, bool with_csv, struct staging *out,
                    struct error *err)
{
    AUTO_STAGERS struct stagers stagers = {.out = out};

    return stage_begin_declared(inspector, policy, exports, with_csv, &stagers, err) &&
           stage_await(&stagers, err);
}
