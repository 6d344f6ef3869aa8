#include "inspection/stage.h"

#include "common/base/io.h"

static const char *const stage_checks[] = {CHECK_INPUT, NULL};

void staging_free(struct staging *staging)
{
    while (staging->count) {
        struct staged_input *input = &staging->inputs[--staging->count];

        close_fd(&input->rows);
        close_fd(&input->csv);
        json_release(&input->notices);
    }
    json_release(&staging->findings);
    fingerprints_free(&staging->fingerprints);
}

static bool prepare(const struct inspector *inspector, const char *name, int export, bool with_csv,
                    struct staged_input *input, struct error *err)
{
    uint64_t size;

    *input = (struct staged_input){.rows = -1, .csv = -1};
    if (!io_size(export, &size, err))
        return false;
    if (size > inspector->limits.input_bytes)
        return fail_as(err, ERROR_BAD_INPUT,
                       "the input %s is larger than %s (the limit inputBytes)", name,
                       units_format(UNIT_BYTES, inspector->limits.input_bytes).text);
    return io_memory_file(&input->rows, err) &&
           (!with_csv || io_scratch_file(inspector->scratch, &input->csv, err));
}

static void start(const struct inspector *inspector, const struct policy *policy, const char *name,
                  int export, const struct staged_input *input, struct call *call)
{
    AUTO_JSON json_t *args = json_pack("{ss}", "input", name);
    struct order order = {
        .worker = "table",
        .operation = "stage",
        .checks = stage_checks,
        .policy = policy,
        .args = args,
        .reads = FILES({"export", export}),
        .writes = FILES({"rows", input->rows}, {input->csv >= 0 ? "csv" : NULL, input->csv}),
    };

    call_start(inspector, &order, call);
}

/* Labels what the worker said with the input's name, which only the gateway can vouch for. */
static bool label(json_t *items, const char *name, struct error *err)
{
    json_t *item;
    size_t i;

    json_array_foreach (items, i, item)
        if (!json_put(item, "file", json_string(name), err))
            return false;
    return true;
}

static bool finish(struct call *call, const char *name, struct staged_input *input,
                   json_t *findings, struct error *err)
{
    AUTO_REPLY struct reply reply = {0};

    if (!call_finish(call, &reply, err) || !label(reply.findings, name, err) ||
        !label(reply.notices, name, err))
        return false;
    input->notices = json_incref(reply.notices);
    return json_array_extend(findings, reply.findings) == 0 || fail_memory(err);
}

bool stage_begin(const struct inspector *inspector, const struct policy *policy, const int *exports,
                 bool with_csv, struct stagers *stagers, struct error *err)
{
    struct staging *out = stagers->out;

    if (!(out->findings = json_array()))
        return fail_memory(err);
    for (size_t i = 0; i < policy->input_count; i++)
        if (!prepare(inspector, policy->inputs[i].name, exports[i], with_csv,
                     &out->inputs[out->count++], err))
            return false;
    if (!fingerprints_open(exports, out->count, &out->fingerprints, err))
        return false;
    for (size_t i = 0; i < out->count; i++)
        start(inspector, policy, policy->inputs[i].name, exports[i], &out->inputs[i],
              &stagers->calls[i]);
    stagers->policy = policy;
    return true;
}

bool stage_await(struct stagers *stagers, struct error *err)
{
    if (!stagers || !stagers->policy)
        return true;
    const struct policy *policy = TAKE(stagers->policy);
    struct staging *out = stagers->out;
    struct error later;
    bool staged = true;

    for (size_t i = 0; i < out->count; i++)
        staged &= finish(&stagers->calls[i], policy->inputs[i].name, &out->inputs[i], out->findings,
                         staged ? err : &later);
    if (staged && json_array_size(out->findings))
        return fail_as(err, ERROR_BAD_INPUT,
                       "the input %s cannot be read as the policy declares it",
                       json_get_text(json_array_get(out->findings, 0), "file"));
    return staged;
}

void stagers_free(struct stagers *stagers)
{
    for (size_t i = 0; stagers->policy && i < stagers->policy->input_count; i++)
        call_abandon(&stagers->calls[i]);
    stagers->policy = NULL;
}

bool stage_inputs(const struct inspector *inspector, const struct policy *policy,
                  const int *exports, bool with_csv, struct staging *out, struct error *err)
{
    struct stagers stagers = {.out = out};

    return stage_begin(inspector, policy, exports, with_csv, &stagers, err) &&
           stage_await(&stagers, err);
}
