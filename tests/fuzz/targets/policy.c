/* Policy YAML. A fault is the author's, and what is accepted is stored in a form that a worker
 * accepts too. */
#include "tests/fuzz/support/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    AUTO_BUFFER struct buffer stored = buffer_new(16 * MIB);
    AUTO_POLICY struct policy policy = {0};
    AUTO_POLICY struct policy again = {0};
    AUTO_JSON json_t *document = NULL;
    struct error err;

    if (!policy_parse(slice_of(data, size), "policy.yaml", &policy, &err)) {
        SUCCEEDS(err.kind == ERROR_INVALID, err);
        return 0;
    }
    SUCCEEDS(json_write(policy.document, &stored, &err) &&
                 json_parse(buffer_slice(&stored), &document, &err) &&
                 policy_from_json(document, &again, &err),
             err);
    AUTO_JSON json_t *coverage = policy_coverage(&policy);
    AUTO_JSON json_t *coverage_again = policy_coverage(&again);

    HOLDS(json_equal(coverage, coverage_again));
    return 0;
}
