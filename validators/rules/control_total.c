/* `controlTotal`: a column of the output adds up to what a column of an input does. */
#include "validators/rules/kinds.h"

/* 128 bits hold the sum of any table, so a job cannot make one wrap round. */
struct sums {
    struct columns columns;
    __int128 totals[RULE_MAX_VALUES];
};

static bool add_row(void *context, const struct row *row, struct error *err)
{
    struct sums *sums = context;

    (void)err;
    for (size_t i = 0; i < sums->columns.count; i++)
        sums->totals[i] += row->cells[sums->columns.at[i]].integer;
    return true;
}

static struct phrase quote_total(const struct rule_check *check, const struct field *field,
                                 __int128 total)
{
    if (total < INT64_MIN || total > INT64_MAX)
        return phrase_of("more than 64 bits can hold");
    return quote_cell(check, field,
                      &(struct cell){.kind = CELL_INTEGER, .integer = (int64_t)total});
}

bool control_total_check(const struct rule_check *check, const struct rule *rule, struct error *err)
{
    const struct table *output = evidence_output(check->evidence, rule->output);
    const struct table *input = evidence_input(check->evidence, rule->control_total.from);
    struct sums found = {.columns = rule->control_total.sums.output};
    struct sums expected = {.columns = rule->control_total.sums.input};

    if (!scan_table((struct keyed_table){.table = output}, NULL, add_row, &found, err) ||
        !scan_table((struct keyed_table){.table = input}, NULL, add_row, &expected, err))
        return false;
    for (size_t i = 0; i < found.columns.count; i++) {
        const struct field *field = &output->schema->fields[found.columns.at[i]];
        struct finding finding = {.rule = check->name,
                                  .action = check->action,
                                  .file = slice_text(output->name),
                                  .column = field->name};

        if (found.totals[i] != expected.totals[i])
            reply_finding(check->reply, &finding, "%s adds up to %s, but %s in %s adds up to %s.",
                          field->name, quote_total(check, field, found.totals[i]).text,
                          input->schema->names[expected.columns.at[i]], input->name,
                          quote_total(check, field, expected.totals[i]).text);
    }
    return true;
}
