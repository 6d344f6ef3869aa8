#include "validators/table/inference.h"

#include "common/base/names.h"
#include "common/base/scan.h"
#include "validators/table/heading.h"
#include "validators/table/number.h"
#include "validators/table/spelling.h"

static void narrow(struct inference *inference, const struct field *field, unsigned open)
{
    inference->stale |= open != inference->open && inference->ambiguous.count;
    inference->open = open;
    if (open == READING_COMMA && value_is_numeric(field->type))
        inference->habits |= HABIT_DECIMAL_COMMA;
    if (field->decimal_char)
        inference->point = field->decimal_char[1] ? 0 : (uint8_t)field->decimal_char[0];
    else
        inference->point = open == READING_POINT ? '.' : open == READING_COMMA ? ',' : 0;
}

struct inference inference_begin(const struct field *field, unsigned open)
{
    struct inference inference = {0};

    if (value_is_numeric(field->type))
        open &= READING_POINT | READING_COMMA;
    if (field->decimal_char || slice_is(slice_text(field->group_char), ","))
        open = READING_POINT;
    else if (slice_is(slice_text(field->group_char), "."))
        open = READING_COMMA;
    narrow(&inference, field, open);
    return inference;
}

static bool is_numeral(uint8_t byte)
{
    return is_digit(byte) || byte == '.' || byte == ',' || byte == '-';
}

struct slice inference_unwrap_slowly(struct inference *inference, struct slice text)
{
    struct slice trimmed = cell_trim(text), formula = trimmed, marked = trimmed;

    inference->habits |= trimmed.len < text.len ? HABIT_PADDING : 0;
    /* What a spreadsheet makes of a long identifier, with digits lost: 1.23457E+11. */
    if (slice_starts_with(slice_skip(trimmed, 1), SLICE(".")) && is_digit(trimmed.ptr[0]) &&
        slice_find(trimmed, SLICE("E+")) != SLICE_NOWHERE)
        inference->habits |= HABIT_EXPONENT;
    if (slice_strip_prefix(&formula, SLICE("=\"")) && slice_strip_suffix(&formula, SLICE("\"")) &&
        !memchr(formula.ptr, '"', formula.len)) {
        inference->habits |= HABIT_TEXT_MARK;
        return cell_trim(formula);
    }
    if (scan_byte(&marked, '\'') && scan_while(&marked, is_numeral).len && marked.len == 0) {
        inference->habits |= HABIT_TEXT_MARK;
        return slice_skip(trimmed, 1);
    }
    return trimmed;
}

static enum cause note_amount(struct inference *inference, const struct spelling *spelling,
                              uint64_t line, struct slice text)
{
    if (spelling->habits & (HABIT_CREDIT | HABIT_DEBIT))
        tally_add(&inference->marked, line, text);
    else
        inference->has_unmarked = true;
    if (!inference->currency.text[0])
        inference->currency = spelling->currency;
    return !spelling->currency.text[0] ||
                   strcmp(spelling->currency.text, inference->currency.text) == 0
               ? CAUSE_NONE
               : CAUSE_CURRENCY;
}

static void widen(struct range *range, int value, bool is_first)
{
    range->least = is_first || value < range->least ? value : range->least;
    range->most = is_first || value > range->most ? value : range->most;
}

static void note_unclear_date(struct inference *inference, const struct field *field,
                              struct slice text, const struct readings *readings)
{
    struct slice iso = spelling_text(&readings->first), rest = text;
    bool is_first = !inference->ambiguous.count;
    int leading = 0, year = 0;

    for (unsigned i = 0; i < COUNT(inference->patterns) && is_first; i++) {
        AUTO_BUFFER struct buffer pattern = buffer_new(sizeof inference->patterns[i] - 1);

        if (spelling_date_pattern(field, text, 1U << i, &pattern))
            memcpy(inference->patterns[i], buffer_text(&pattern), pattern.len + 1);
    }
    if (scan_int(&rest, 1, 2, &leading) && scan_int(&iso, 4, 4, &year)) {
        widen(&inference->leading, leading, is_first);
        widen(&inference->trailing, year, is_first);
    }
}

static enum cause read_spelled(struct inference *inference, struct column *column,
                               struct slice text, uint64_t line, struct cell *out)
{
    const struct field *field = column->field;
    struct slice sample = field->never_release ? SLICE("…") : text;
    bool settled_by_policy = field->decimal_char || field->group_char;
    struct readings readings;

    respell(field, text, inference->open, &readings);
    if (!readings.valid) {
        respell(field, text, ALL_READINGS, &readings);
        return readings.valid && !settled_by_policy ? CAUSE_CONFLICT : CAUSE_TYPE;
    }
    narrow(inference, field, readings.valid);
    if (readings.differ && !value_is_numeric(field->type))
        note_unclear_date(inference, field, text, &readings);
    if (readings.differ)
        tally_add(&inference->ambiguous, line, sample);
    /* 01/01/2026 reads the same in either order, and shows nothing about the column's. */
    if (readings.valid & (readings.valid - 1))
        readings.first.habits &= ~(unsigned)HABIT_DAY_FIRST;
    inference->habits |= readings.first.habits;

    enum cause cause = note_amount(inference, &readings.first, line, sample);

    return cause ? cause
                 : value_read(&column->standard, spelling_text(&readings.first), &column->scratch,
                              out);
}

static enum cause read_boolean(struct inference *inference, struct column *column,
                               struct slice text, struct cell *out)
{
    enum cause cause = value_read(column->field, text, &column->scratch, out);

    if (!cause || column->field->true_values || column->field->false_values)
        return cause;
    out->integer = heading_matches_any(text, NAMES("yes", "y", "true", "t"));
    if (!out->integer && !heading_matches_any(text, NAMES("no", "n", "false", "f")))
        return cause;
    inference->habits |= HABIT_YES_NO;
    return CAUSE_NONE;
}

static enum cause read_calendar(struct inference *inference, struct column *column,
                                struct slice text, bool native, uint64_t line, struct cell *out)
{
    const struct field *field = column->field;
    bool has_pattern = !native && field->format && strcmp(field->format, "any") != 0;

    if ((has_pattern && !value_read(field, text, &column->scratch, out)) ||
        !value_read(&column->standard, text, &column->scratch, out))
        return CAUSE_NONE;
    if (has_pattern)
        return CAUSE_TYPE;
    return read_spelled(inference, column, text, line, out);
}

enum cause inference_read(struct inference *inference, struct column *column, struct slice text,
                          bool native, uint64_t line, struct cell *out)
{
    const struct field *field = column->field;

    if (field->type == FIELD_NUMBER || field->type == FIELD_INTEGER) {
        out->kind = field_cell_kind(field);
        if (out->kind == CELL_INTEGER && !native &&
            number_read_plain(text, inference->point, value_scale(field), &out->integer)) {
            inference->has_unmarked = true;
            return CAUSE_NONE;
        }
        inference->has_unmarked |= native;
        return native ? value_read(&column->standard, text, &column->scratch, out)
                      : read_spelled(inference, column, text, line, out);
    }
    if (field->type == FIELD_STRING && !field->format) {
        *out = (struct cell){.kind = CELL_TEXT, .text = text};
        return CAUSE_NONE;
    }
    if (field->type == FIELD_BOOLEAN)
        return native ? value_read(&column->standard, text, &column->scratch, out)
                      : read_boolean(inference, column, text, out);
    if (value_is_calendar(field->type))
        return read_calendar(inference, column, text, native, line, out);
    return value_read(field, text, &column->scratch, out);
}

enum cause inference_read_shown(struct inference *inference, struct column *column,
                                struct slice text, struct cell_note note, uint64_t line,
                                struct cell *out)
{
    struct spelling spelling;

    if (!note.shown || !value_is_numeric(column->field->type))
        return inference_read(inference, column, text, note.native, line, out);
    if (!respell_shown(column->field, text, note.shown, &spelling))
        return CAUSE_TWO_SIGNS;
    inference->habits |= spelling.habits;
    enum cause cause =
        note_amount(inference, &spelling, line, column->field->never_release ? SLICE("…") : text);

    return cause ? cause
                 : value_read(&column->standard, spelling_text(&spelling), &column->scratch, out);
}

/* Any 31/03/26 is also 26 March 2031. The column shows that the year is last only if it then lies
 * within two years, and would otherwise be strewn over many. */
void inference_end(struct inference *inference, const struct field *field)
{
    enum { MANY_YEARS = 15 };

    if (inference->open & READING_YEAR_FIRST && inference->open != READING_YEAR_FIRST &&
        inference->leading.most - inference->leading.least >= MANY_YEARS &&
        inference->trailing.most - inference->trailing.least <= 1)
        narrow(inference, field, inference->open & ~(unsigned)READING_YEAR_FIRST);
}

static void offer_readings(const struct inference *inference, struct column *column)
{
    static const char *const orders[] = {"day", "month", "year"};
    const char *name = column->field->name;

    if (value_is_numeric(column->field->type)) {
        choices_add(&column->readings, "decimalChar", name, json_string("."),
                    "1.250 is one and a quarter");
        choices_add(&column->readings, "decimalChar", name, json_string(","),
                    "1,250 is one and a quarter");
    }
    for (unsigned i = 0; i < COUNT(orders); i++)
        if (inference->open >> i & 1 && inference->patterns[i][0])
            choices_add(&column->readings, "format", name, json_string(inference->patterns[i]),
                        "The %s comes first", orders[i]);
}

bool inference_settle(struct inference *inference, struct column *column)
{
    /* CR among unmarked amounts is the exception, and so the negative. With DR, or with nothing
     * else, it depends on whose books these are. */
    bool signs_are_clear =
        column->field->format || (inference->has_unmarked && !(inference->habits & HABIT_DEBIT));

    unsigned open = inference->open;

    inference_end(inference, column->field);
    if (open != inference->open && !(inference->open & (inference->open - 1)))
        inference->ambiguous = (struct tally){0}; /* for a caller that keeps no values */
    column->faults[CAUSE_AMBIGUOUS] = inference->ambiguous;
    json_release(&column->readings);
    offer_readings(inference, column);
    if (!signs_are_clear)
        column->faults[CAUSE_DEBIT] = inference->marked;
    return !inference->ambiguous.count && !column->faults[CAUSE_DEBIT].count;
}

static const struct {
    enum habit habit;
    const char *text;
} habits[] = {
    {HABIT_DECIMAL_COMMA, "a decimal comma"},
    {HABIT_GROUPING, "thousands separators"},
    {HABIT_CURRENCY, "a currency sign"},
    {HABIT_PARENTHESES, "parentheses for a negative"},
    {HABIT_TRAILING_MINUS, "a minus sign at the end"},
    {HABIT_DASH, "a Unicode minus sign"},
    {HABIT_CREDIT, "CR for the sign"},
    {HABIT_DEBIT, "DR for the sign"},
    {HABIT_DASH_FOR_ZERO, "a dash for zero"},
    {HABIT_DASH_FOR_CENTS, "a dash for no cents"},
    {HABIT_FORMAT_MINUS, "a sign that only the cell's format shows"},
    {HABIT_EXPONENT, "exponents (a spreadsheet may have rounded these)"},
    {HABIT_DAY_FIRST, "the day first"},
    {HABIT_MONTH_FIRST, "the month first"},
    {HABIT_YEAR_FIRST, "the year first"},
    {HABIT_MONTH_NAME, "names of months"},
    {HABIT_SHORT_YEAR, "two-digit years, from 1969 to 2068"},
    {HABIT_TIME_DROPPED, "times of day, which are dropped"},
    {HABIT_TWELVE_HOURS, "a twelve-hour clock"},
    {HABIT_YES_NO, "yes and no"},
    {HABIT_PADDING, "padding, which is trimmed"},
    {HABIT_TEXT_MARK, "a spreadsheet's marks for text, which are removed"},
};

void inference_explain(const struct inference *inference, const struct field *field,
                       const struct findings *findings)
{
    AUTO_BUFFER struct buffer list = buffer_new(REPLY_MAX_TEXT);

    for (size_t i = 0; i < COUNT(habits); i++)
        if (inference->habits & habits[i].habit)
            buffer_printf(&list, "%s%s", list.len ? "; " : "", habits[i].text);
    if (list.len)
        reply_notice(findings->reply, findings->file, "%s is written with %s.", field->name,
                     buffer_text(&list));
}
