/* What to tell a person about each cause. */
#include <inttypes.h>

#include "common/base/names.h"
#include "validators/table/column.h"
#include "validators/table/spelling.h"

#define LIST_IT "If it means that there is no value, list it in the field's `missingValues`."

static const struct {
    const char *problem; /* it may be completed by add_demand */
    const char *export_fix, *output_fix;
} causes[CAUSE_COUNT] = {
    [CAUSE_TYPE] = {"is not "},
    [CAUSE_NULL_WORD] = {"is not ", LIST_IT,
                         "Leave a missing value empty: write \"\", not NaN or None."},
    [CAUSE_REPR] = {"is not ", NULL, "Write str(value), not repr(value)."},
    [CAUSE_DAY_COUNT] = {"is not ", "It looks like a spreadsheet's count of days: format the "
                                    "column as dates, and export it again."},
    [CAUSE_DECIMALS] = {"has more decimals than the policy's ",
                        "Correct the export, or raise the field's `scale`.",
                        "Round it, or compute with decimal.Decimal."},
    [CAUSE_TOO_LARGE] = {"is too large to be held exactly"},
    [CAUSE_REQUIRED] = {"is missing, and the policy requires one"},
    [CAUSE_TOO_SHORT] = {"is shorter than the minLength of "},
    [CAUSE_TOO_LONG] = {"is longer than the maxLength of "},
    [CAUSE_BELOW] = {"is too low: it must be "},
    [CAUSE_ABOVE] = {"is too high: it must be "},
    [CAUSE_PATTERN] = {"does not match the pattern "},
    [CAUSE_CHOICE] = {"is not one of "},
    [CAUSE_AMBIGUOUS] = {"can be read in two ways, and nothing else in the column settles which"},
    [CAUSE_CONFLICT] = {"is written in another convention than the rows above it",
                        "Write the whole column in one way."},
    [CAUSE_CURRENCY] =
        {"is in another currency than the rows above it",
         "Export one currency at a time, or declare a field that has each row's ISO 4217 code."},
    [CAUSE_DEBIT] = {"is marked CR or DR, and the column does not show which is negative",
                     "Set the field's `format` to " FORMAT_CREDIT_NEGATIVE
                     " or " FORMAT_DEBIT_NEGATIVE "."},
    [CAUSE_TWO_SIGNS] = {"is negative, and its cell's format shows a sign of its own too",
                         "Give the column a plain number format."},
    [CAUSE_MERGED] =
        {"is in a cell that is merged over several rows, and could count once or in each",
         "Unmerge the cell."},
};

static void add_bounds(const char *inclusive, const char *at_bound, const char *exclusive,
                       const char *past_bound, struct buffer *out)
{
    if (inclusive)
        buffer_printf(out, "%s %s%s", at_bound, inclusive, exclusive ? " and " : "");
    if (exclusive)
        buffer_printf(out, "%s %s", past_bound, exclusive);
}

static void add_demand(const struct field *field, enum cause cause, struct buffer *out)
{
    const struct constraints *c = &field->constraints;

    switch (cause) {
    case CAUSE_TYPE:
    case CAUSE_NULL_WORD:
    case CAUSE_REPR:
    case CAUSE_DAY_COUNT:
        if (field->format && !value_is_numeric(field->type))
            buffer_printf(out, "a %s in the format %s", field_type_names[field->type],
                          field->format);
        else
            buffer_add_text(out, value_example(field->type));
        if (field->decimal_char)
            buffer_printf(out, ", with the decimalChar \"%s\"", field->decimal_char);
        break;
    case CAUSE_DECIMALS:
        buffer_printf(out, "%u", value_scale(field));
        break;
    case CAUSE_TOO_SHORT:
    case CAUSE_TOO_LONG:
        buffer_printf(out, "%" PRIu64, cause == CAUSE_TOO_SHORT ? c->min_length : c->max_length);
        break;
    case CAUSE_BELOW:
        add_bounds(c->minimum, "at least", c->exclusive_minimum, "more than", out);
        break;
    case CAUSE_ABOVE:
        add_bounds(c->maximum, "at most", c->exclusive_maximum, "less than", out);
        break;
    case CAUSE_PATTERN:
        buffer_add_text(out, c->pattern);
        break;
    case CAUSE_CHOICE:
        buffer_add_text(out, names_join(c->choices).text);
        break;
    default:
        break;
    }
}

static const char *fix_for_export(const struct field *field, enum cause cause)
{
    if (cause == CAUSE_AMBIGUOUS)
        return value_is_numeric(field->type) ? "Set the field's `decimalChar`"
                                             : "Set the field's `format`";
    if (cause != CAUSE_TYPE)
        return causes[cause].export_fix;
    if (value_is_calendar(field->type))
        return "Correct the export, or set the field's `format`.";
    return "Correct the export. " LIST_IT;
}

static const char *fix_for_output(const struct field *field, enum cause cause)
{
    if (cause == CAUSE_TYPE && value_is_numeric(field->type))
        return "Write it bare: no currency sign, thousands separator or spaces.";
    if (cause == CAUSE_TYPE && (field->type == FIELD_OBJECT || field->type == FIELD_ARRAY))
        return "Write it with json.dumps.";
    return causes[cause].output_fix;
}

static json_t *choices_for(const struct column *column, enum cause cause)
{
    const char *name = column->field->name;
    json_t *choices = cause == CAUSE_AMBIGUOUS ? json_incref(column->readings) : NULL;

    if (cause == CAUSE_DEBIT) {
        choices_add(&choices, "format", name, json_string(FORMAT_CREDIT_NEGATIVE),
                    "CR is negative");
        choices_add(&choices, "format", name, json_string(FORMAT_DEBIT_NEGATIVE), "DR is negative");
    }
    return choices;
}

static void add_fix(const struct column *column, enum cause cause, bool is_export,
                    struct buffer *out)
{
    const char *fix = (is_export ? fix_for_export : fix_for_output)(column->field, cause);
    json_t *reading;
    size_t i;

    if (fix)
        buffer_printf(out, " %s", fix);
    if (cause != CAUSE_AMBIGUOUS)
        return;
    json_array_foreach (column->readings, i, reading)
        buffer_printf(out, " %s \"%s\"", i ? "or" : "to", json_get_text(reading, "value"));
    buffer_add_byte(out, '.');
}

void column_explain(const struct column *column, const struct findings *findings)
{
    const struct field *field = column->field;

    for (enum cause cause = CAUSE_TYPE; cause < CAUSE_COUNT; cause++) {
        const struct tally *tally = &column->faults[cause];

        if (!tally->count)
            continue;
        AUTO_BUFFER struct buffer demand = buffer_new(REPLY_MAX_TEXT / 2);
        AUTO_BUFFER struct buffer fix = buffer_new(REPLY_MAX_TEXT / 2);
        AUTO_JSON json_t *choices = choices_for(column, cause);
        struct findings offering = findings_offering(findings, choices);

        add_demand(field, cause, &demand);
        add_fix(column, cause, findings_are_of_export(findings), &fix);
        findings_add(&offering, tally->line, field->name, tally->count, "%s, %s: %s %s%s.%s",
                     field->name, tally_cases(tally).text,
                     cause == CAUSE_REQUIRED ? "the value" : tally->sample.text,
                     causes[cause].problem, buffer_text(&demand), buffer_text(&fix));
    }
}
