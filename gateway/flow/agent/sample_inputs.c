#include "flow/agent/sample_inputs.h"

#include "common/base/io.h"
#include "flow/agent/synthetic/synthetic.h"

struct exports {
    int files[POLICY_MAX_INPUTS];
    size_t count;
};

static void exports_free(struct exports *exports)
{
    while (exports->count)
        close_fd(&exports->files[--exports->count]);
}

static bool stage(const struct inspector *inspector, const struct policy *policy,
                  const json_t *texts, bool is_strict, struct staging *out, struct error *err)
{
    AUTO(exports_free) struct exports exports = {0};
    AUTO_POLICY struct policy plain = {0};

    while (exports.count < policy->input_count) {
        struct slice text = slice_text(json_string_value(json_array_get(texts, exports.count)));

        if (!io_memory_file(&exports.files[exports.count], err) ||
            !io_write(exports.files[exports.count++], text, err))
            return false;
    }
    return synthetic_policy(policy, is_strict, &plain, err) &&
           stage_inputs(inspector, &plain, exports.files, true, out, err);
}

bool sample_inputs_stage(const struct inspector *inspector, const struct policy *policy,
                         struct staging *out, bool *is_exact, struct error *err)
{
    AUTO_JSON json_t *texts = NULL;

    if (!synthetic_exports(policy, &texts, err))
        return false;
    if ((*is_exact = stage(inspector, policy, texts, true, out, err)) ||
        err->kind != ERROR_BAD_INPUT)
        return *is_exact;
    staging_free(out);
    if (stage(inspector, policy, texts, false, out, err))
        return true;
    if (err->kind != ERROR_BAD_INPUT)
        return false;
    const char *message = json_get_text(json_array_get(out->findings, 0), "message");

    return fail_as(err, ERROR_CONFLICT, "no inputs could be made up for this policy: %s",
                   message ? message : "they are too large");
}
