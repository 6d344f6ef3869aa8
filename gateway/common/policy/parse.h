/* parse.h: what the files that read a policy share. Private to this folder.
 *
 * Each function reads one part of the document. What it allocates lives in the policy's arena. */
#pragma once

#include "common/policy/node.h"
#include "common/policy/policy.h"

/* The keys of a table's schema, which an input or an output may also hold directly. */
#define SCHEMA_KEYS "fields", "primaryKey", "uniqueKeys", "foreignKeys", "missingValues"

enum table_role { TABLE_INPUT, TABLE_OUTPUT };

/* policy_from_json, with errors at the document's places. */
MUST_USE bool policy_build(struct document *document, struct policy *out, struct error *err);

/* Replaces each reference to a file with its contents. `folder` may be NULL: none is allowed. */
MUST_USE bool references_inline(struct document *document, const char *folder, struct error *err);

/* A mapping of `keys`. With `is_open`, it is part of a Table Schema, to which any tool may add
 * properties of its own. Those are ignored, unless they look like a policy's key gone wrong. */
MUST_USE bool schema_mapping(struct node node, const char *const *keys, bool is_open,
                             struct error *err);
/* A list of texts, each of which may be the `value` of a mapping. */
MUST_USE bool missing_values_parse(struct node node, struct arena *arena, const char *const **out,
                                   struct error *err);
MUST_USE bool field_parse(struct node node, enum table_role role, bool is_open, struct arena *arena,
                          struct field *field, struct error *err);
/* Each field's `compute`. One that reads a neverRelease field becomes one. */
MUST_USE bool computes_parse(struct node list, enum table_role role, struct arena *arena,
                             struct field *fields, size_t count, struct error *err);
/* Text, a number or a boolean, as text. */
MUST_USE bool scalar_parse(struct node node, struct arena *arena, const char **out,
                           struct error *err);

/* The mapping that holds a table's SCHEMA_KEYS: its `schema`, or the table itself. */
struct node schema_node(struct node table);
/* All but the foreign keys, which need every table read first. */
MUST_USE bool schema_parse(struct node table, enum table_role role, struct arena *arena,
                           struct schema *out, struct error *err);
MUST_USE bool schema_parse_standalone(struct node node, enum table_role role, struct arena *arena,
                                      struct schema *out, struct error *err);
/* `self` is the table that has the keys: the input or the output that owns `schema`. */
MUST_USE bool foreign_keys_parse(struct node table, struct policy *policy, struct foreign_key self,
                                 struct schema *schema, struct error *err);

MUST_USE bool column_parse(struct node node, const struct schema *schema, size_t *out,
                           struct error *err);
/* One name or a list of them. */
MUST_USE bool columns_parse(struct node node, const struct schema *schema, struct arena *arena,
                            struct columns *out, struct error *err);
/* Cells are compared as they are stored, so both columns need one type and scale. */
MUST_USE bool fields_require_alike(struct node node, const struct field *a, const struct field *b,
                                   struct error *err);
MUST_USE bool columns_require_alike(struct node node, const struct schema *a, struct columns in_a,
                                    const struct schema *b, struct columns in_b, struct error *err);
MUST_USE bool field_require_amount(struct node node, const struct field *field, struct error *err);

/* The first comes before the tables are read, and the second after the report. */
MUST_USE bool brief_parse(struct node root, struct policy *policy, struct error *err);
MUST_USE bool brief_finish(struct node root, struct policy *policy, struct error *err);

MUST_USE bool inputs_parse(struct node node, struct policy *policy, struct error *err);
/* Reads `tables` and `outputs`. */
MUST_USE bool outputs_parse(struct node root, struct policy *policy, struct error *err);
MUST_USE bool tables_parse(struct node node, struct policy *policy, struct output *outputs,
                           struct error *err);
/* The mapping that declares an output, in either section. */
struct node output_definition(struct node root, const struct output *output);
MUST_USE bool release_parse(struct node root, struct policy *policy, struct error *err);
MUST_USE bool rules_parse(struct node root, struct policy *policy, struct error *err);

/* The mapping that gives an input its columns: its own, or that of the input that it is like. */
struct node input_definition(struct node inputs, const char *name);
MUST_USE bool input_name_parse(struct node node, const struct policy *policy,
                               const struct input **out, struct error *err);
/* Fails for an aggregateOnly input: whether a check passes would tell of its rows. */
MUST_USE bool input_require_rows(struct node node, const struct input *input, struct error *err);
/* Both of the above. */
MUST_USE bool input_reference_parse(struct node node, const struct policy *policy,
                                    const struct input **out, struct error *err);
/* The table's `table` key, or else a plain SQL name made from `name`. */
MUST_USE bool sql_name_parse(struct node table, struct slice name, struct arena *arena,
                             const char **out, struct error *err);

/* SQL cannot read a table without spelling its name, so this errs only towards true. */
bool query_names(const char *query, const char *table);
MUST_USE bool sql_names_check(struct node node, const struct policy *policy, struct error *err);

#define SUPPRESSION_KEYS "contributor", "minimumGroupSize", "dominance"
#define TOTALS_KEYS "from", "groupBy", "sum", "count", "where", SUPPRESSION_KEYS

/* The caller has set `totals->from`. */
MUST_USE bool suppression_parse(struct node node, struct totals_rule *totals, struct error *err);
MUST_USE bool totals_parse(struct node node, const struct schema *output, struct arena *arena,
                           struct totals_rule *totals, struct error *err);
MUST_USE bool totals_table_parse(struct node node, struct policy *policy, struct output *output,
                                 struct error *err);
/* After aggregate_only_parse. */
MUST_USE bool pseudonyms_parse(struct node node, struct policy *policy, struct input *input,
                               struct error *err);
MUST_USE bool aggregate_only_parse(struct node node, struct arena *arena, struct input *input,
                                   struct error *err);

/* Names that both tables have, or a mapping from the output's names to the input's. */
MUST_USE bool column_pairs_parse(struct node node, const struct schema *output,
                                 const struct schema *input, struct arena *arena,
                                 struct column_pairs *out, struct error *err);

/* Gives each output its `freedom`, once every rule is read. */
MUST_USE bool coverage_settle(struct policy *policy, struct error *err);

/* A kind of rule. A new one is a file here, a row in rule.c, and the same in validators/rules/. */
struct rule_syntax {
    const char *key;
    bool (*parse)(struct node node, struct policy *policy, struct rule *rule, struct error *err);
    enum coverage (*covers)(const struct rule *rule, size_t column);
};

extern const struct rule_syntax reconcile_syntax, copy_syntax, totals_syntax, control_total_syntax,
    sql_syntax;
extern const struct rule_syntax *const rule_syntaxes[RULE_KINDS];
