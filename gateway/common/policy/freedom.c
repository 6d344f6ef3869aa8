/* Saying what coverage.c found. */
#include "common/policy/plan.h"

enum { NAMED_COLUMNS = 6 };

static const char *const coverage_names[] = {"free", "constrained", "recomputed"};

static void name_chosen_columns(const struct output *output, struct buffer *out)
{
    size_t count = 0;

    for (size_t i = 0; i < output->schema.field_count; i++)
        if (output->freedom.columns[i] != COVERAGE_RECOMPUTED && count++ < NAMED_COLUMNS)
            buffer_printf(out, "%s%s", count > 1 ? ", " : " ", output->schema.names[i]);
    if (count > NAMED_COLUMNS)
        buffer_printf(out, " and %zu more", count - NAMED_COLUMNS);
}

void freedom_describe(const struct output *output, struct buffer *out)
{
    const struct {
        enum choice choice;
        const char *words;
    } phrases[] = {
        {CHOICE_PRESENCE, "whether it is there"},
        {CHOICE_NAMES, "the files' names"},
        {CHOICE_BYTES, output->freedom.is_fixed ? "the digits, spacing and order of its own bytes"
                       : output->original       ? "its bytes, which go out as they are"
                                                : "all that the report shows of it"},
        {CHOICE_ROWS, "which rows appear"},
        {CHOICE_VALUES, "the values of"},
    };
    unsigned rest = output->freedom.choices;

    for (size_t i = 0; i < COUNT(phrases); i++) {
        if (!(rest & phrases[i].choice))
            continue;
        if (rest != output->freedom.choices)
            buffer_add_text(out, rest == phrases[i].choice ? ", and " : ", ");
        buffer_add_text(out, phrases[i].words);
        rest &= ~(unsigned)phrases[i].choice;
    }
    if (output->freedom.choices & CHOICE_VALUES)
        name_chosen_columns(output, out);
}

json_t *policy_freedom(const struct policy *policy)
{
    AUTO_JSON json_t *list = json_array();

    for (size_t i = 0; i < policy->output_count; i++) {
        const struct output *output = &policy->outputs[i];
        AUTO_BUFFER struct buffer words = buffer_new(MIB);

        if (!output->freedom.choices)
            continue;
        freedom_describe(output, &words);
        if (words.failed ||
            json_array_append_new(list, json_pack("{ss ss}", "file", output->pattern, "choice",
                                                  buffer_text(&words))) != 0)
            return NULL;
    }
    return TAKE(list);
}

#define MAY_HIDE "A job can hide any part of its inputs in these choices, as much as they will hold"

#define MAY_SHOW_ROWS "A plan can put any row that it may read into its report"

static const char *consequence_of_plans(const struct policy *policy)
{
    if (!policy->takes_any_inputs && !policy_shows_rows(policy))
        return "A plan reads no row of an input, so its report holds only what totals give.";
    if (policy->release.accepts_freedom)
        return MAY_SHOW_ROWS ". With `approvals: 0`, nobody looks before it is released.";
    if (policy->release.approvals)
        return MAY_SHOW_ROWS ". The approvers see the plan.";
    return MAY_SHOW_ROWS ". So each such release waits for an approval, unless every recipient may "
                         "read every input.";
}

const char *freedom_consequence(const struct policy *policy)
{
    unsigned choices = 0;

    if (policy->takes_plans)
        return consequence_of_plans(policy);
    for (size_t i = 0; i < policy->output_count; i++)
        choices |= policy->outputs[i].freedom.choices;
    if (!choices)
        return "A job can choose nothing in what is delivered.";
    if (policy->release.accepts_freedom)
        return MAY_HIDE ". With `approvals: 0`, nobody looks before it is released.";
    if (policy->release.approvals)
        return MAY_HIDE ". The approvers are told how much.";
    return MAY_HIDE ". So each release waits for an approval, unless every recipient may read "
                    "every input.";
}

static bool add(json_t *list, const struct output *output, const char *column,
                enum coverage coverage)
{
    return json_array_append_new(list, json_pack("{ssssss}", "file", output->pattern, "column",
                                                 column, "coverage", coverage_names[coverage])) ==
           0;
}

json_t *policy_coverage(const struct policy *policy)
{
    AUTO_JSON json_t *list = json_array();

    for (size_t i = 0; i < policy->output_count; i++) {
        const struct output *output = &policy->outputs[i];
        enum coverage whole = output->kind == OUTPUT_FILE ? COVERAGE_FREE
                              : output->freedom.is_fixed  ? COVERAGE_RECOMPUTED
                                                          : COVERAGE_CONSTRAINED;

        if (output->kind != OUTPUT_TABLE && !add(list, output, "*", whole))
            return NULL;
        for (size_t j = 0; j < output->schema.field_count; j++)
            if (!add(list, output, output->schema.names[j], output->freedom.columns[j]))
                return NULL;
    }
    return TAKE(list);
}
