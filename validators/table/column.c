#include "validators/table/column.h"

#include "common/base/names.h"
#include "common/base/scan.h"
#include "validators/lib/xml/pattern.h"
#include "validators/table/calendar.h"
#include "validators/table/formats.h"
#include "validators/table/heading.h"
#include "validators/table/spelling.h"
#include "validators/table/structured.h"

#define invalid(err, ...) fail_as(err, ERROR_INVALID, __VA_ARGS__)

static const char *const string_formats[] = {"email", "uri", "binary", "uuid", NULL};
static const char *const number_formats[] = {FORMAT_CREDIT_NEGATIVE, FORMAT_DEBIT_NEGATIVE, NULL};
static const char *const point_formats[] = {"array", "object", NULL};
static const char *const geojson_formats[] = {"topojson", NULL};
static const char *const *const named_formats[FIELD_ANY + 1] = {
    [FIELD_STRING] = string_formats,   [FIELD_NUMBER] = number_formats,
    [FIELD_INTEGER] = number_formats,  [FIELD_GEOPOINT] = point_formats,
    [FIELD_GEOJSON] = geojson_formats,
};

static bool check_format(const struct field *field, struct error *err)
{
    const char *const *names = named_formats[field->type];

    if (!field->format)
        return true;
    if (value_is_calendar(field->type))
        return strcmp(field->format, "any") == 0 ||
               calendar_format_is_valid(field->format, field->type) ||
               invalid(err,
                       "the format \"%s\" does not give a whole %s: write it as for strptime, "
                       "such as \"%%d/%%m/%%Y\" or \"%%H:%%M\"",
                       field->format, field_type_names[field->type]);
    if (!names)
        return invalid(err, "the type %s has no formats", field_type_names[field->type]);
    return names_find(names, field->format) >= 0 ||
           invalid(err, "the type %s has no format \"%s\": it has %s",
                   field_type_names[field->type], field->format, names_join(names).text);
}

static bool check_separators(const struct field *field, struct error *err)
{
    const char *decimal = field->decimal_char, *group = field->group_char;

    if ((decimal && (!*decimal || strpbrk(decimal, "0123456789"))) ||
        (group && (!*group || strpbrk(group, "0123456789"))))
        return invalid(err, "decimalChar and groupChar cannot be empty or hold a digit");
    return !decimal || !group || strcmp(decimal, group) != 0 ||
           invalid(err, "decimalChar and groupChar must differ");
}

/* A policy may spell a value in the standard way or in the field's own. */
static bool read_constant(struct column *column, const char *text, struct arena *arena,
                          struct cell *out, struct error *err)
{
    const struct field *field = column->field;
    enum cause cause = value_read(&column->standard, slice_text(text), &column->scratch, out);

    if (cause == CAUSE_TYPE)
        cause = value_read(field, slice_text(text), &column->scratch, out);
    if (cause == CAUSE_DECIMALS)
        return invalid(err, "the constraint \"%s\" has more decimals than the field", text);
    if (cause)
        return invalid(err, "the constraint \"%s\" is not %s", text, value_example(field->type));
    out->text.ptr = (const uint8_t *)arena_copy(arena, out->text);
    return out->text.ptr || fail_memory(err);
}

static bool is_within(const struct column *column, enum bound bound, const struct cell *cell)
{
    if (column->bounds[bound].kind == CELL_MISSING)
        return true;
    int order = value_compare(column->field, cell, &column->bounds[bound]);

    if (order == 0)
        return bound == BOUND_MINIMUM || bound == BOUND_MAXIMUM;
    return (order > 0) == (bound < BOUND_MAXIMUM);
}

static bool read_bounds(struct column *column, struct arena *arena, struct error *err)
{
    const struct constraints *c = &column->field->constraints;
    const char *texts[] = {c->minimum, c->exclusive_minimum, c->maximum, c->exclusive_maximum};

    for (enum bound i = 0; i < BOUND_COUNT; i++) {
        if (!texts[i])
            continue;
        if (!value_is_ordered(column->field->type))
            return invalid(err, "the type %s has no order, and so no minimum or maximum",
                           field_type_names[column->field->type]);
        if (!read_constant(column, texts[i], arena, &column->bounds[i], err))
            return false;
        if (i >= BOUND_MAXIMUM && !(is_within(column, BOUND_MINIMUM, &column->bounds[i]) &&
                                    is_within(column, BOUND_ABOVE, &column->bounds[i])))
            return invalid(err, "no value lies between its minimum and its maximum");
        column->constrained = true;
    }
    return true;
}

static int compare_cells(const void *a, const void *b)
{
    return cell_compare(a, b);
}

static bool read_choices(struct column *column, struct arena *arena, struct error *err)
{
    const char *const *texts = column->field->constraints.choices;

    if (!texts)
        return true;
    while (texts[column->choice_count])
        column->choice_count++;
    if (!(column->choices = arena_alloc(arena, column->choice_count, sizeof *column->choices)))
        return fail_memory(err);
    for (size_t i = 0; i < column->choice_count; i++)
        if (!read_constant(column, texts[i], arena, &column->choices[i], err))
            return false;
    qsort(column->choices, column->choice_count, sizeof *column->choices, compare_cells);
    return true;
}

bool column_open(const struct field *field, struct arena *arena, struct column *out,
                 struct error *err)
{
    const struct constraints *c = &field->constraints;

    out->field = field;
    out->standard = *field;
    out->standard.format = out->standard.decimal_char = out->standard.group_char = NULL;
    out->standard.true_values = out->standard.false_values = NULL;
    out->required = c->required;
    out->constrained = c->pattern || c->choices || c->min_length || c->max_length < UINT64_MAX;
    out->only_empty_is_missing =
        field->missing_values[0] && !*field->missing_values[0] && !field->missing_values[1];
    out->scratch = buffer_new(GIB);
    return check_format(field, err) && check_separators(field, err) &&
           read_bounds(out, arena, err) && read_choices(out, arena, err) &&
           (!c->pattern || pattern_compile(c->pattern, &out->pattern, err));
}

void column_free(struct column *column)
{
    pattern_free(&column->pattern);
    json_release(&column->readings);
    buffer_free(&column->scratch);
}

/* Members of an object or array, and characters of anything else. */
static size_t length_of(const struct field *field, struct slice text)
{
    size_t length = 0;

    if (field->type == FIELD_OBJECT || field->type == FIELD_ARRAY || field->type == FIELD_GEOJSON)
        return structured_length(text);
    for (size_t i = 0; i < text.len; i++)
        length += (text.ptr[i] & 0xC0) != 0x80;
    return length;
}

enum cause column_check_slowly(const struct column *column, struct slice text,
                               const struct cell *cell)
{
    const struct constraints *c = &column->field->constraints;

    if (c->min_length || c->max_length < UINT64_MAX) {
        size_t length = length_of(column->field, text);

        if (length < c->min_length || length > c->max_length)
            return length < c->min_length ? CAUSE_TOO_SHORT : CAUSE_TOO_LONG;
    }
    for (enum bound i = 0; i < BOUND_COUNT; i++)
        if (!is_within(column, i, cell))
            return i < BOUND_MAXIMUM ? CAUSE_BELOW : CAUSE_ABOVE;
    if (column->choices &&
        !bsearch(cell, column->choices, column->choice_count, sizeof *cell, compare_cells))
        return CAUSE_CHOICE;
    return !column->pattern || pattern_matches(column->pattern, text) ? CAUSE_NONE : CAUSE_PATTERN;
}

static enum cause likely_cause(const struct field *field, struct slice text)
{
    struct slice rest = text;

    if ((field->type == FIELD_DATE || field->type == FIELD_DATETIME) &&
        scan_while(&rest, is_digit).len == 5 && (rest.len == 0 || scan_byte(&rest, '.')))
        return CAUSE_DAY_COUNT;
    if (slice_is(text, "-") || heading_matches_any(text, NAMES("nan", "nat", "na", "none", "null")))
        return CAUSE_NULL_WORD;
    if (slice_ends_with(text, SLICE(")")) &&
        (slice_starts_with(text, SLICE("Decimal(")) || slice_starts_with(text, SLICE("np.")) ||
         slice_starts_with(text, SLICE("datetime.")) ||
         slice_starts_with(text, SLICE("Timestamp("))))
        return CAUSE_REPR;
    return CAUSE_TYPE;
}

void column_add_fault(struct column *column, enum cause cause, uint64_t line, struct slice text)
{
    if (cause == CAUSE_TYPE)
        cause = likely_cause(column->field, text);
    tally_add(&column->faults[cause], line, column->field->never_release ? SLICE("…") : text);
}
