/* The patterns, formats and bounds that rehearsals make up values for. The input is a policy. */
#include "validators/synthetic/synthetic.h"
#include "tests/fuzz/support/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    AUTO_POLICY struct policy policy = {0};
    AUTO_POLICY struct policy plain = {0};
    AUTO_JSON json_t *exports = NULL;
    struct error err;

    if (!policy_parse(slice_of(data, size), "policy.yaml", &policy, &err))
        return 0;
    SUCCEEDS(synthetic_policy(&policy, size % 2, &plain, &err), err);
    if (synthetic_exports(&policy, &exports, &err))
        HOLDS(json_array_size(exports) == policy.input_count);
    else
        SUCCEEDS(err.kind == ERROR_CONFLICT, err);
    return 0;
}
