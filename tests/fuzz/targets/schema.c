/* JSON Schema, and the documents under it. The input is a schema on one line, then a document. */
#include "common/base/names.h"
#include "common/wire/pack.h"
#include "tests/fuzz/support/operation.h"
#include "validators/lib/xml/reader.h"
#include "validators/schema/compile.h"
#include "validators/schema/keyword.h"
#include "validators/schema/operations.h"

/* jansson is the oracle wherever it can hold the document. */
static bool read_tree(struct slice bytes, struct tree *tree)
{
    json_error_t why;
    struct error err;
    AUTO_JSON json_t *peer = json_loadb((const char *)bytes.ptr, bytes.len,
                                        JSON_DECODE_ANY | JSON_REJECT_DUPLICATES, &why);

    if (!tree_read(bytes, JSON_MAX_DEPTH, UINT32_MAX, tree, &err)) {
        SUCCEEDS(err.kind == ERROR_TOO_LARGE ||
                     (err.kind == ERROR_BAD_INPUT && (!peer || memchr(bytes.ptr, 0, bytes.len))),
                 err);
        return false;
    }
    SUCCEEDS(peer || json_error_code(&why) == json_error_numeric_overflow ||
                 json_error_code(&why) == json_error_null_character ||
                 json_error_code(&why) == json_error_null_byte_in_key ||
                 slice_starts_with(bytes, SLICE("\uFEFF")),
             why);
    return true;
}

static void apply(struct slice source, const struct value *root)
{
    AUTO_COMPILED struct compiled compiled = {0};
    AUTO_JSON json_t *schema = NULL;
    struct error err;

    if (!json_parse(source, &schema, &err))
        return;
    if (!compile_schema(schema, &compiled, &err)) {
        SUCCEEDS(err.kind == ERROR_INVALID, err);
        return;
    }
    struct run run = {.id = ++compiled.runs, .last = &run.failures};
    bool fits =
        evaluate(compiled.root, &(struct use){0}, &(struct visit){.run = &run, .value = root});

    HOLDS(run.gave_up || fits == !run.failures);
    arena_free(&run.arena);
}

static void validate(struct slice document)
{
    static struct policy policy;
    struct slice name = slice_starts_with(document, SLICE("<")) ? SLICE("a.xml") : SLICE("a.json");
    struct pack_entry flat;

    fuzz_policy("documents.yaml", &policy);
    AUTO_HARNESS struct harness harness = harness_new(&policy);

    xml_prepare();
    harness_add_pack(&harness, "snapshot", name, document);
    harness_add(&harness, "documents", SLICE(""));
    if (!harness_run(&harness, schema_validate, NULL, NAMES(CHECK_SCHEMA)))
        return;
    HOLDS(pack_find(harness_pack(&harness, "documents"), name, &flat));
    harness_count_rows(flat.bytes, output_columns(policy_output(&policy, name)));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct slice document = slice_of(data, size), schema = fuzz_line(&document);
    AUTO_TREE struct tree tree = {0};

    if (read_tree(document, &tree))
        apply(schema, tree_root(&tree));
    validate(document);
    return 0;
}
