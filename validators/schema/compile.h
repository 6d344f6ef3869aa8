/* compile.h: from a JSON Schema (draft 2020-12) to something that `evaluate` can run.
 *
 * A keyword that we would not enforce is an error, because the owner would believe that it held.
 * References stay within the one document. */
#pragma once

#include "validators/schema/keyword.h"

/* It starts zeroed, and needs compiled_free whatever happens. */
struct compiled {
    struct subschema *root, *all;
    struct arena arena;
    uint64_t runs;
};

#define AUTO_COMPILED AUTO(compiled_free)
void compiled_free(struct compiled *compiled);

/* Borrows `schema`. A fault in it is ERROR_INVALID, and the error says where. */
MUST_USE bool compile_schema(const json_t *schema, struct compiled *out, struct error *err);
