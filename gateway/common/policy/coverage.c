/* Working out which of an output's rows and values the rules decide, and which the job chooses.
 *
 * One rule may list the rows. Others then give further columns from a key. Any column that is left
 * is the job's, and what a rule gives from it adds no choice. Two rules that each list the rows
 * do not add up: the job would choose how their columns are paired. */
#include "common/policy/parse.h"

/* How long a chain of queries, each over the output that the last one fixed, is followed. */
enum { MAX_CHAIN = 4 };

struct analysis {
    const struct output *output;
    const struct rule *rules[POLICY_MAX_RULES]; /* those that count */
    size_t rule_count, width;
    enum coverage *columns;
    bool is_known[SCHEMA_MAX_FIELDS];
};

/* A result is no less the job's choice than the tables that it was worked out from. */
static bool may_read_choices(const struct policy *policy, const struct output *self,
                             const char *query)
{
    for (size_t i = 0; i < policy->output_count; i++) {
        const struct output *other = &policy->outputs[i];

        if (other != self && other->kind != OUTPUT_FILE && !other->freedom.is_fixed &&
            query_names(query, other->table))
            return true;
    }
    return false;
}

/* A plan's rules are the agent's own, and vouch for nothing. What Lazaret is to recompute, a plan
 * asks for as a computed table. */
static bool counts(const struct policy *policy, const struct rule *rule)
{
    return !policy->plan_digest && rule->action == ACTION_REJECT &&
           (rule->kind != RULE_SQL ||
            (rule->sql.is_equality && !may_read_choices(policy, rule->output, rule->sql.query)));
}

static enum coverage covers(const struct rule *rule, size_t column)
{
    return rule_syntaxes[rule->kind]->covers(rule, column);
}

/* What a rule decides of the columns that it recomputes. */
struct reach {
    bool lists_rows;    /* their values in every row, and so the number of rows */
    bool has_key;       /* their values in one row, given these columns of it */
    struct columns key; /* may be empty: one row answers for the whole input */
};

static struct reach reach_of(const struct rule *rule)
{
    struct columns primary = output_columns(rule->output)->primary_key;
    bool has_primary = primary.count > 0;

    switch (rule->kind) {
    case RULE_RECONCILE:
        return (struct reach){true, true, rule->reconcile.key};
    case RULE_TOTALS:
        return (struct reach){rule->totals.complete, true, rule->totals.group.output};
    case RULE_COPY:
        return (struct reach){false, rule->copy.key.output.count > 0, rule->copy.key.output};
    case RULE_SQL:
        for (size_t i = 0; i < primary.count; i++)
            has_primary &= columns_have(rule->sql.columns, primary.at[i]);
        return (struct reach){true, has_primary, primary};
    default:
        return (struct reach){0};
    }
}

static size_t count_recomputed(const struct analysis *analysis, const struct rule *rule)
{
    size_t count = 0;

    for (size_t i = 0; i < analysis->width; i++)
        count += covers(rule, i) == COVERAGE_RECOMPUTED;
    return count;
}

static void apply(struct analysis *analysis, const struct rule *rule)
{
    for (size_t i = 0; i < analysis->width; i++)
        if (!analysis->is_known[i] && covers(rule, i) == COVERAGE_RECOMPUTED) {
            analysis->columns[i] = COVERAGE_RECOMPUTED;
            analysis->is_known[i] = true;
        }
}

/* Applies the widest rule that lists the rows. False if there is none. */
static bool list_rows(struct analysis *analysis)
{
    const struct rule *widest = NULL;

    for (size_t i = 0; i < analysis->rule_count; i++)
        if (reach_of(analysis->rules[i]).lists_rows &&
            (!widest ||
             count_recomputed(analysis, analysis->rules[i]) > count_recomputed(analysis, widest)))
            widest = analysis->rules[i];
    if (widest)
        apply(analysis, widest);
    return widest;
}

static size_t count_unknown(const struct analysis *analysis, struct columns key)
{
    size_t count = 0;

    for (size_t i = 0; i < key.count; i++)
        count += !analysis->is_known[key.at[i]];
    return count;
}

/* Takes out the rule whose key needs the fewest further choices. NULL when none is left. */
static const struct rule *take_nearest(struct analysis *analysis)
{
    const struct rule **nearest = NULL;

    for (const struct rule **rule = analysis->rules; rule < analysis->rules + analysis->rule_count;
         rule++)
        if (reach_of(*rule).has_key &&
            (!nearest || count_unknown(analysis, reach_of(*rule).key) <
                             count_unknown(analysis, reach_of(*nearest).key)))
            nearest = rule;
    if (!nearest)
        return NULL;
    const struct rule *taken = *nearest;

    *nearest = analysis->rules[--analysis->rule_count];
    return taken;
}

/* A key that nothing decides is the job's choice, and stays so. */
static void follow_keys(struct analysis *analysis)
{
    for (const struct rule *rule; (rule = take_nearest(analysis));) {
        struct columns key = reach_of(rule).key;

        for (size_t i = 0; i < key.count; i++)
            analysis->is_known[key.at[i]] = true;
        apply(analysis, rule);
    }
}

static bool is_constrained(const struct analysis *analysis, size_t column)
{
    const struct schema *schema = output_columns(analysis->output);
    const struct field *field = &schema->fields[column];
    const struct constraints *limits = &field->constraints;

    for (size_t i = 0; i < analysis->rule_count; i++)
        if (covers(analysis->rules[i], column) != COVERAGE_FREE)
            return true;
    for (size_t i = 0; i < schema->foreign_key_count; i++)
        if (schema->foreign_keys[i].input && columns_have(schema->foreign_keys[i].columns, column))
            return true;
    return field->type == FIELD_BOOLEAN || limits->choices || limits->pattern ||
           ((limits->minimum || limits->exclusive_minimum) &&
            (limits->maximum || limits->exclusive_maximum));
}

static void analyse(const struct policy *policy, struct output *output)
{
    struct freedom *freedom = &output->freedom;
    struct analysis analysis = {output, .width = output_columns(output)->field_count,
                                .columns = freedom->columns};

    if (output_is_computed(output) && !output->from_job) {
        for (size_t i = 0; i < analysis.width; i++)
            freedom->columns[i] = COVERAGE_RECOMPUTED;
        freedom->is_fixed = true;
        return;
    }
    for (size_t i = 0; i < output->rule_count; i++)
        if (counts(policy, &output->rules[i]))
            analysis.rules[analysis.rule_count++] = &output->rules[i];
    for (size_t i = 0; i < analysis.width; i++)
        freedom->columns[i] = is_constrained(&analysis, i) ? COVERAGE_CONSTRAINED : COVERAGE_FREE;
    unsigned contents = list_rows(&analysis) ? 0 : CHOICE_ROWS;

    follow_keys(&analysis);
    for (size_t i = 0; i < analysis.width; i++)
        contents |= freedom->columns[i] == COVERAGE_RECOMPUTED ? 0 : CHOICE_VALUES;
    unsigned files = output_is_pattern(output) ? CHOICE_NAMES
                     : output->required        ? 0
                                               : CHOICE_PRESENCE;

    freedom->is_fixed = !contents && !files;
    freedom->choices = output->original || output->included ? files | CHOICE_BYTES
                       : output->kind == OUTPUT_TABLE       ? files | contents
                                                            : 0;
}

bool coverage_settle(struct policy *policy, struct error *err)
{
    struct output *outputs = (struct output *)policy->outputs;
    bool has_grown = true;

    for (size_t i = 0; i < policy->output_count; i++)
        if (!(outputs[i].freedom.columns = arena_alloc(
                  &policy->arena, output_columns(&outputs[i])->field_count, sizeof(enum coverage))))
            return fail_memory(err);
    for (unsigned round = 0; round < MAX_CHAIN && has_grown; round++) {
        has_grown = false;
        for (size_t i = 0; i < policy->output_count; i++)
            if (!outputs[i].freedom.is_fixed) {
                analyse(policy, &outputs[i]);
                has_grown |= outputs[i].freedom.is_fixed;
            }
    }
    return true;
}
