#include "common/base/io.h"
#include "inspection/stage_parts.h"

static bool check_files(const struct inspector *inspector, const struct policy *policy,
                        const struct exports *exports, struct error *err)
{
    uint64_t size;

    if (!exports_check_names(exports, policy, err))
        return false;
    for (const struct export_file *file = exports->files; file < exports->files + exports->count;
         file++) {
        if (!io_size(file->fd, &size, err))
            return false;
        if (size > inspector->limits.input_bytes)
            return fail_as(err, ERROR_BAD_INPUT,
                           "the input %s is larger than %s (the limit inputBytes)",
                           export_name(file).text,
                           units_format(UNIT_BYTES, inspector->limits.input_bytes).text);
        if (file->settings && !file->layout &&
            !stage_check_settings(inspector, policy, policy_input(policy, file->input), file, err))
            return fail_within(err, "the settings of %s", export_name(file).text);
    }
    return true;
}

bool stage_begin(const struct inspector *inspector, struct policy *policy, struct exports *exports,
                 bool with_csv, struct stagers *stagers, struct error *err)
{
    if (!check_files(inspector, policy, exports, err))
        return false;
    return policy->takes_any_inputs
               ? stage_found(inspector, policy, exports, with_csv, stagers->out, err)
               : stage_begin_declared(inspector, policy, exports, with_csv, stagers, err);
}

bool stage_exports(const struct inspector *inspector, struct policy *policy,
                   struct exports *exports, bool with_csv, struct staging *out, struct error *err)
{
    AUTO_STAGERS struct stagers stagers = {.out = out};

    return stage_begin(inspector, policy, exports, with_csv, &stagers, err) &&
           stage_await(&stagers, err);
}

bool stage_inputs(const struct inspector *inspector, const struct policy *policy, const int *files,
                  bool with_csv, struct staging *out, struct error *err)
{
    AUTO_EXPORTS struct exports exports = {0};
    struct export_file *file;

    for (size_t i = 0; i < policy->input_count; i++)
        if (!exports_add(&exports, policy->inputs[i].name, &file, err) ||
            !io_reopen_readonly(files[i], &file->fd, err))
            return false;
    return check_files(inspector, policy, &exports, err) &&
           stage_declared(inspector, policy, &exports, with_csv, out, err);
}
