/* A plan's query: rewritten as it is, and then compiled and run over a few rows. */
#include "common/wire/pack.h"
#include "tests/fuzz/support/operation.h"
#include "validators/rules/computed.h"

enum { STEPS = 200000, ROWS = 1000 };

static struct guess no_column(const void *context, struct slice name)
{
    (void)context;
    (void)name;
    return GUESS(FIELD_ANY);
}

static json_t *policy_for(struct slice query)
{
    return json_pack("{ss s{s{ss} s{ss#}}}", "name", "fuzz", "tables", "t", "sql",
                     "SELECT column1 AS name, column2 AS n, column3 AS amount FROM (VALUES"
                     " ('a', 1, 0.10), ('007', 7, -90071992547409.93), (NULL, NULL, NULL))",
                     "u", "sql", query.len ? (const char *)query.ptr : "", (int)query.len);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct slice query = slice_of(data, size);
    AUTO(rewrite_free) struct rewrite rewrite = {.column = no_column};
    AUTO_JSON json_t *document = policy_for(query);
    AUTO_POLICY struct policy policy = {0};
    struct pack_entry entry;
    struct error err;

    if (!sql_rewrite(query, &rewrite, &err))
        SUCCEEDS(err.kind == ERROR_INVALID, err);
    if (!document || !policy_from_json(document, &policy, &err))
        return 0;
    AUTO_HARNESS struct harness harness = harness_new(&policy);

    harness.request.limits.sql_steps = STEPS;
    harness.request.limits.computed_rows = ROWS;
    SUCCEEDS(json_put(harness.request.args, "tables", json_pack("[ss]", "t", "u"), &err), err);
    harness_add(&harness, "files", SLICE(""));
    harness_add(&harness, "spare", SLICE(""));
    if (harness_run(&harness, rules_make_tables, NULL, NAMES(CHECK_COMPUTE)))
        HOLDS(pack_find(harness_pack(&harness, "files"), SLICE("u.csv"), &entry));
    return 0;
}
