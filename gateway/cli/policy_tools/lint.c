#include "cli/policy_tools/lint.h"

#include "common/policy/fault.h"

bool lint_load(const struct inspector *inspector, const char *path, struct policy *out,
               struct error *err)
{
    AUTO_DOCUMENT struct document document = {0};
    struct error ignored;

    if (!policy_load(path, out, err))
        return false;
    if (inspect_policy(inspector, out, err))
        return true;
    if (err->kind != ERROR_INVALID)
        return false;
    /* A pipe cannot be read again. */
    return document_load(path, &document, &ignored) ? fault_place(&document, err)
                                                    : fail_within(err, "%s", path);
}
