/* policy.h: a data owner's rules, read and checked.
 *
 * The gateway reads the YAML once, into a self-contained JSON document with every referenced
 * schema inlined. That document is what is stored, pinned by digest and sent to workers, which
 * build the same struct from it. */
#pragma once

#include "base/arena.h"
#include "policy/classification.h"
#include "policy/document.h"
#include "policy/schema.h"
#include "wire/reply.h"

enum { POLICY_MAX_INPUTS = 16, POLICY_MAX_RULES = 200 };

struct input {
    const char *name; /* follows NAME_RULE */
    struct schema schema;
    struct columns key;   /* the columns that identify a row; they may repeat */
    bool all_columns;     /* the job also gets the columns that the policy does not declare */
    const char *encoding; /* these three settle what a file leaves ambiguous; NULL to infer */
    const char *delimiter;
    const char *sheet;
};

enum output_kind {
    OUTPUT_FILE,  /* any file of an allowed type */
    OUTPUT_TABLE, /* a CSV file with a schema */
    OUTPUT_JSON,
    OUTPUT_XML,
};

struct output {
    const char *pattern; /* a file name, or a pattern for several */
    enum output_kind kind;
    bool required;
    bool original; /* released as its own bytes; otherwise rendered from its rows */
    uint64_t max_bytes, max_rows, max_files; /* UINT64_MAX where there is none */
    struct schema schema;                    /* OUTPUT_TABLE */
    const json_t *json_schema;               /* OUTPUT_JSON */
    const char *xsd;                         /* OUTPUT_XML */
};

struct release_rules {
    const char *const *formats; /* of the reports; ends with NULL */
    uint64_t link_lifetime_ms;
    unsigned approvals;                 /* always needed */
    unsigned approvals_on_hold;         /* needed when a finding says hold; at least 1 */
    const char *const *recipient_users; /* with both NULL, any cleared reviewer in the tenant */
    const char *const *recipient_groups;
};

struct policy {
    const char *name;
    enum classification classification;
    const struct input *inputs;
    size_t input_count;
    const struct output *outputs;
    size_t output_count;
    const char *const *rule_names; /* unique, none a built-in check's; ends with NULL */
    struct release_rules release;

    json_t *document; /* owned; the text above borrows from it */
    struct arena arena;
};

#define AUTO_POLICY AUTO(policy_free)

/* `*out` must start zeroed, and needs policy_free whatever the result. */
MUST_USE bool policy_load(const char *path, struct policy *out, struct error *err);
/* For text with no folder beside it: a reference to another file is an error. */
MUST_USE bool policy_parse(struct slice yaml, const char *file, struct policy *out,
                           struct error *err);
MUST_USE bool policy_from_json(json_t *document, struct policy *out, struct error *err);
void policy_free(struct policy *policy);

/* NULL if there is none. A file belongs to the first output whose pattern it matches. */
const struct input *policy_input(const struct policy *policy, const char *name);
const struct output *policy_output(const struct policy *policy, struct slice file);

/* For the verdict: [{file, column, coverage}], where coverage is "recomputed", "constrained" or
 * "free". */
json_t *policy_coverage(const struct policy *policy);
