#include "flow/authoring/lint.h"

#include "common/policy/fault.h"
#include "common/policy/node.h"
#include "inspection/reading.h"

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

bool lint_text(const struct inspector *inspector, struct slice text, struct policy *out,
               struct error *err)
{
    uint64_t longest = inspector->limits.link_lifetime;
    AUTO_DOCUMENT struct document document = {0};

    if (!read_in_worker(inspector, &(struct sent_text){text, .file = LINT_FILE}, &document, err) ||
        !policy_read(&document, out, err))
        return false;
    if (out->release.link_lifetime_ms > longest)
        return node_fail(node_get(node_get(node_root(&document), "release"), "linkLifetime"), err,
                         "linkLifetime is longer than %s (the limit linkLifetime)",
                         units_format(UNIT_MILLISECONDS, longest).text);
    return inspect_policy(inspector, out, err) ||
           (err->kind == ERROR_INVALID && fault_place(&document, err));
}
