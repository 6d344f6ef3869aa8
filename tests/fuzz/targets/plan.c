/* A plan's text. A fault is the agent's, a plan leaves the owner's keys as they were and lets no
 * file out as it was written, and its tree comes out of the worker unchanged. */
#include "common/policy/plan.h"
#include "tests/fuzz/support/fuzz.h"

static void check_merged(const struct policy *policy, const struct policy *merged)
{
    const char *key;
    json_t *value;

    json_object_foreach (policy->document, key, value)
        HOLDS(strcmp(key, "plans") == 0 ||
              json_equal(value, json_object_get(merged->document, key)));
    for (size_t i = 0; i < merged->output_count; i++) {
        const struct output *output = &merged->outputs[i];

        HOLDS(!output->original);
        HOLDS(output_is_computed(output) || output->freedom.choices);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static struct policy policy;
    AUTO_BUFFER struct buffer shown = buffer_new(PLAN_SHOWN_MAX_BYTES);
    AUTO_DOCUMENT struct document plan = {0};
    AUTO_DOCUMENT struct document received = {0};
    AUTO_POLICY struct policy merged = {0};
    AUTO_JSON json_t *packed = NULL;
    struct error err;

    fuzz_policy("questions.yaml", &policy);
    if (!document_parse(slice_of(data, size), "plan", &plan, &err))
        return 0;
    SUCCEEDS(document_pack(&plan, &packed, &err) &&
                 document_unpack(packed, "plan", &received, &err) &&
                 document_name_places(&received, &err),
             err);
    HOLDS(json_equal(plan.root, received.root));
    if (!plan_merge(&policy, &received, "digest", &merged, &err)) {
        SUCCEEDS(err.kind == ERROR_INVALID, err);
        return 0;
    }
    check_merged(&policy, &merged);
    plan_write_out(received.root, &shown);
    HOLDS(shown.len && !shown.failed);
    return 0;
}
