/* policy.h: a data owner's rules, read and checked.
 *
 * The gateway reads the YAML once, into a self-contained JSON document with every referenced
 * schema inlined. That document is what is stored, pinned by digest and sent to workers, which
 * build the same struct from it. */
#pragma once

#include "common/base/arena.h"
#include "common/policy/brief.h"
#include "common/policy/classification.h"
#include "common/policy/document.h"
#include "common/policy/features.h"
#include "common/policy/freedom.h"
#include "common/policy/report.h"
#include "common/policy/rule.h"
#include "common/policy/schema.h"
#include "common/policy/sensitive.h"
#include "common/wire/reply.h"

enum { POLICY_MAX_INPUTS = 16, POLICY_MAX_OUTPUTS = 200, POLICY_MAX_RULES = 200 };
enum { INPUT_MAX_COMPUTED = 64 };
enum { POLICY_LANGUAGE = 1 }; /* the version of the document's format */

/* Rows of an export: those with a cell that is one of `texts`, and those on `lines`. */
struct row_set {
    const char *const *texts; /* ends with NULL; or NULL */
    const uint64_t *lines;
    size_t line_count;
};

struct input {
    const char *name;  /* follows NAME_RULE */
    const char *table; /* its name in SQL */
    struct schema schema;
    struct columns key;   /* the columns that identify a row; they may repeat */
    bool all_columns;     /* the job also gets the columns that the policy does not declare */
    const char *encoding; /* from here on, what a file cannot show; zero where nothing is said */
    const char *delimiter;
    const char *const *sheets; /* ends with NULL */
    bool no_header;
    uint64_t header_line;
    struct row_set skip_rows, keep_rows;

    /* With this, no row reaches SQL or code. Its `group.input` is all that totals may group or
     * filter on, and its limits hold for them all. */
    const struct totals_rule *aggregate_only;
    const struct schema *disguised; /* as a plan sees it, if it has pseudonyms; otherwise NULL */
};

enum output_kind {
    OUTPUT_FILE,  /* any file of an allowed type */
    OUTPUT_TABLE, /* a CSV file with a schema */
    OUTPUT_JSON,
    OUTPUT_XML,
};

/* Who makes an output. Only one of `tables` can be computed. */
enum maker { MADE_BY_JOB, MADE_BY_SQL, MADE_BY_TOTALS };
extern const char *const maker_names[]; /* "job", "sql", "totals", NULL */

struct output {
    const char *pattern; /* a file name, or a pattern for several */
    const char *table;   /* its name in SQL */
    enum output_kind kind;
    bool required;
    bool original; /* released as its own bytes; otherwise a table is rendered from its rows */
    uint64_t max_bytes, max_rows, max_files; /* UINT64_MAX where there is none */
    struct schema schema;                    /* OUTPUT_TABLE */
    const json_t *json_schema;               /* OUTPUT_JSON */
    const char *xsd;                         /* OUTPUT_XML */
    struct content_rules content;
    const struct rule *rules;
    size_t rule_count;

    const char *name;                /* its key under `tables`, or NULL for one of `outputs` */
    const char *title, *description; /* or NULL */
    enum maker made_by;
    const char *query;                /* MADE_BY_SQL */
    const struct totals_rule *totals; /* MADE_BY_TOTALS */
    bool from_job;   /* the job writes it, or a table that it reads: it is not recomputed */
    bool reads_rows; /* it is computed straight from an input that is not aggregateOnly */

    struct freedom freedom;
    enum included_as included; /* in the report, whether or not it is also released itself */
};

/* Lazaret makes it, and its rows keep their order. */
static inline bool output_is_computed(const struct output *output)
{
    return output->made_by != MADE_BY_JOB;
}

/* Its query has not run yet, and it declares no fields. */
static inline bool output_awaits_fields(const struct output *output)
{
    return output->kind == OUTPUT_TABLE && output->schema.field_count == 0;
}

struct release_rules {
    const char *const *formats; /* of the reports; ends with NULL */
    uint64_t link_lifetime_ms;
    unsigned approvals;         /* always needed */
    bool accepts_freedom;       /* the owner wrote `approvals: 0`, and did not just leave it out */
    unsigned approvals_on_hold; /* needed when a finding says hold; at least 1 */
    const char *const *recipient_users; /* with both NULL, any cleared reviewer in the tenant */
    const char *const *recipient_groups;
    uint64_t max_downloads; /* of each file, for each recipient; 0 for any number */
    bool renewable;         /* a recipient may renew an expired link */
};

/* How long each kind of data is kept. Zero keeps it. */
struct retention {
    uint64_t inputs_ms, snapshots_ms, logs_ms, reports_ms;
};

struct policy {
    const char *name;
    const char *description; /* or NULL */
    enum classification classification;
    bool require_observed; /* the gateway must itself have seen the producer isolated and stopped */
    bool takes_plans;      /* it has no question yet: see plan.h */
    const char *plan_digest;    /* of the plan that gave it one, or NULL */
    const struct input *inputs; /* by name */
    size_t input_count;
    bool takes_any_inputs;        /* it has none until they are found in the files: see resolve.h */
    const struct output *outputs; /* `tables` in their order, then the most specific pattern */
    size_t output_count;
    size_t table_count;            /* how many of the outputs are `tables` */
    const char *const *rule_names; /* unique, none a built-in check's; ends with NULL */
    struct brief brief;
    struct sensitive_rules sensitive;
    struct report report;
    struct release_rules release;
    struct retention retention;

    json_t *document;  /* owned; the text above borrows from it */
    json_t *published; /* owned: the owner's document that it was resolved from, or NULL */
    struct arena arena;
};

#define AUTO_POLICY AUTO(policy_free)

/* `*out` must start zeroed, and needs policy_free whatever the result. */
MUST_USE bool policy_load(const char *path, struct policy *out, struct error *err);
/* For text with no folder beside it: a reference to another file is an error. */
MUST_USE bool policy_parse(struct slice yaml, const char *file, struct policy *out,
                           struct error *err);
/* The same for a document that has been parsed. */
MUST_USE bool policy_read(struct document *document, struct policy *out, struct error *err);
/* For what the gateway stored or made. Takes a reference of its own to `document`. */
MUST_USE bool policy_from_json(json_t *document, struct policy *out, struct error *err);
void policy_free(struct policy *policy);

/* The document that the owner wrote, whose digest names the policy. */
static inline json_t *policy_published(const struct policy *policy)
{
    return policy->published ? policy->published : policy->document;
}

bool input_has_computed(const struct input *input);

/* NULL if there is none. A file belongs to the first output whose pattern it matches. */
const struct input *policy_input(const struct policy *policy, const char *name);
const struct output *policy_output(const struct policy *policy, struct slice file);

const struct output *policy_table(const struct policy *policy, const char *name);

/* Some rule has a tolerance, and so puts exact values in place of the job's. */
bool policy_corrects(const struct policy *policy);
/* Whether `output` may be worked out from `above`, a table that comes before it. */
bool output_may_read(const struct output *output, const struct output *above);

bool policy_computes(const struct policy *policy);  /* some table is computed */
bool policy_needs_job(const struct policy *policy); /* some output is not */

/* Whether every table has its fields. A table with none has no rules yet, and what the report says
 * of its columns is unchecked: policy_with_fields reads those, and may find them wrong. */
bool policy_is_resolved(const struct policy *policy);
/* A copy in which tables that await their fields get them from `fields`: {NAME: [field]}. */
MUST_USE bool policy_with_fields(const struct policy *policy, const json_t *fields,
                                 struct policy *out, struct error *err);

/* Writes the order of a `tables` mapping into it, as each table's `position`. Reading a policy does
 * this. Anything else that holds tables must, before json_write sorts their keys. */
MUST_USE bool tables_keep_order(json_t *tables, struct error *err);

bool output_is_pattern(const struct output *output);

/* The columns that rules see: a table's own, or (path, value) for a JSON or XML document. */
const struct schema *output_columns(const struct output *output);
