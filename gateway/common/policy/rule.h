/* rule.h: the invariants that tie an output to the inputs, with every name resolved.
 *
 * The gateway only reads them. validators/rules/ holds an output to them. */
#pragma once

#include "common/policy/schema.h"
#include "common/wire/reply.h"

enum { RULE_MAX_VALUES = 12, RULE_MAX_TOP = 10, FILTER_MAX_VALUES = 100 };
enum { TOLERANCE_SCALE = 12 };

/* The checks that Lazaret makes of its own accord. Ends with NULL. */
extern const char *const built_in_checks[];

enum side { SIDE_LEFT, SIDE_RIGHT, SIDE_COUNT };

/* A missing side's status has that side's number. */
enum match { MATCH_NO_LEFT, MATCH_NO_RIGHT, MATCH_DIFFERS, MATCH_EQUAL, MATCH_COUNT };

struct compared {
    size_t source[SIDE_COUNT]; /* in each input */
    size_t shown[SIDE_COUNT];  /* these two are in the output, or NO_COLUMN */
    size_t difference;
    int64_t tolerance; /* in the smallest unit */
};

struct reconcile_rule {
    const struct input *inputs[SIDE_COUNT];
    struct columns input_keys[SIDE_COUNT], key;
    struct compared compared[RULE_MAX_VALUES];
    size_t compared_count;
    bool sums_repeats, lists_matches;
    size_t status; /* or NO_COLUMN */
    const char *statuses[MATCH_COUNT];
};

/* Columns of an output, each beside the column of the same type that it comes from. */
struct column_pairs {
    struct columns output, input;
};

struct copy_rule {
    const struct input *from;
    struct column_pairs key, fields; /* with no key, any row of the input will do */
    bool empty_if_absent;
};

/* Keeps the rows whose `column` is one of `values`. */
struct filter {
    size_t column;
    const struct cell *values;
    size_t value_count;
};

struct totals_rule {
    const struct input *from;
    const struct filter *filters; /* a row must pass them all */
    size_t filter_count;
    struct column_pairs group, sums;
    size_t count;  /* in the output, or NO_COLUMN */
    bool complete; /* every group that may be shown must be */

    size_t contributor; /* in the input; with NO_COLUMN, each row is a contributor */
    uint64_t minimum_size;
    struct {
        size_t column; /* in the input, or NO_COLUMN for no such limit */
        uint64_t top, max_percent;
    } dominance;
};

/* Whether a row of the input passes the filters. */
bool totals_keeps_row(const struct totals_rule *totals, const struct cell *row);

/* The totals that make or check an output, from `index` 0 on. NULL after the last. */
const struct totals_rule *output_totals(const struct output *output, size_t index);

struct control_total_rule {
    const struct input *from;
    struct column_pairs sums;
};

struct sql_rule {
    const char *query;
    bool is_equality;          /* otherwise the query must return no row */
    struct columns columns;    /* of output_columns: those that must equal the result */
    const int64_t *tolerances; /* for each of `columns`, at TOLERANCE_SCALE; or NULL */
};

enum rule_kind { RULE_RECONCILE, RULE_COPY, RULE_TOTALS, RULE_CONTROL_TOTAL, RULE_SQL, RULE_KINDS };

struct rule {
    const char *name;
    enum rule_kind kind;
    enum action action;
    const struct output *output;
    union {
        struct reconcile_rule reconcile;
        struct copy_rule copy;
        struct totals_rule totals;
        struct control_total_rule control_total;
        struct sql_rule sql;
    };
};

static inline bool rule_corrects(const struct rule *rule)
{
    return rule->kind == RULE_SQL && rule->sql.tolerances;
}
