/* The sensitive-data search. No text before or after a secret's line can hide it. */
#include "common/base/names.h"
#include "tests/fuzz/support/operation.h"
#include "validators/sensitive/search.h"

static bool passes(const struct policy *policy, struct slice text)
{
    /* One row, with one text cell. */
    struct slice people = SLICE("LZR1\1\0\0\0\2\1\x0e"
                                "Ada Lovelace"
                                "\1\0\0\0\0\0\0\0");
    AUTO_HARNESS struct harness harness = harness_new(policy);

    harness_add(&harness, "input:people", people);
    harness_add(&harness, "snapshot", SLICE(""));
    harness_add(&harness, "tables", SLICE(""));
    harness_add_pack(&harness, "text", SLICE("a.txt"), text);
    return harness_run(&harness, sensitive_search, NULL, NAMES(CHECK_SENSITIVE));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const secrets[] = {"4111 1111 1111 1111", "GB82 WEST 1234 5698 7654 32",
                                          "ada lovelace", "EMP-004211"};
    static struct policy policy;
    AUTO_BUFFER struct buffer planted = buffer_new(16 * MIB);
    struct slice text = slice_of(data, size);

    fuzz_policy("sensitive.yaml", &policy);
    if (!passes(&policy, text))
        return 0;
    buffer_add(&planted, slice_head(text, size / 2));
    buffer_printf(&planted, "\nsee %s too\n", secrets[size % COUNT(secrets)]);
    buffer_add(&planted, slice_skip(text, size / 2));
    HOLDS(!passes(&policy, buffer_slice(&planted)));
    return 0;
}
