#include "validators/table/value.h"

#include "common/base/names.h"
#include "validators/table/calendar.h"
#include "validators/table/formats.h"
#include "validators/table/number.h"
#include "validators/table/spelling.h"
#include "validators/table/structured.h"

typedef enum cause read_fn(const struct field *field, struct slice text, struct buffer *scratch,
                           struct cell *out);

bool value_is_among(struct slice text, const char *const *words)
{
    for (; *words; words++)
        if (slice_is(text, *words))
            return true;
    return false;
}

static enum cause written(bool accepted, const struct buffer *scratch, struct cell *out)
{
    out->text = buffer_slice(scratch);
    return scratch->failed ? CAUSE_TOO_LARGE : accepted ? CAUSE_NONE : CAUSE_TYPE;
}

static enum cause read_string(const struct field *field, struct slice text, struct buffer *scratch,
                              struct cell *out)
{
    format_fn *accepts = field->format ? string_format(field->format) : NULL;

    (void)scratch;
    out->text = text;
    return !accepts || accepts(text) ? CAUSE_NONE : CAUSE_TYPE;
}

static enum cause read_number(const struct field *field, struct slice text, struct buffer *scratch,
                              struct cell *out)
{
    struct spelling plain;
    struct number number;

    if (field->decimal_char || field->group_char) {
        if (!respell_separators(text, field->decimal_char ? field->decimal_char : ".",
                                NAMES(field->group_char), &plain))
            return CAUSE_TYPE;
        text = spelling_text(&plain);
    }
    if (!number_scan(text, &number))
        return CAUSE_TYPE;
    if (out->kind == CELL_INTEGER)
        return number_to_minor(&number, value_scale(field), &out->integer);
    number_write(&number, scratch);
    return written(true, scratch, out);
}

static enum cause read_boolean(const struct field *field, struct slice text, struct buffer *scratch,
                               struct cell *out)
{
    const char *const *yes = NAMES("true", "True", "TRUE", "1");
    const char *const *no = NAMES("false", "False", "FALSE", "0");

    (void)scratch;
    out->integer = value_is_among(text, field->true_values ? field->true_values : yes);
    return out->integer || value_is_among(text, field->false_values ? field->false_values : no)
               ? CAUSE_NONE
               : CAUSE_TYPE;
}

/* The format "any" takes every spelling that can mean only one thing. */
static enum cause read_calendar(const struct field *field, struct slice text,
                                struct buffer *scratch, struct cell *out)
{
    struct readings readings;

    if (!field->format || strcmp(field->format, "any") != 0)
        return written(calendar_read(text, field->type, field->format, scratch), scratch, out);
    respell(field, text, ALL_READINGS, &readings);
    return written(readings.valid && !readings.differ &&
                       calendar_read(spelling_text(&readings.first), field->type, NULL, scratch),
                   scratch, out);
}

static enum cause read_duration(const struct field *field, struct slice text,
                                struct buffer *scratch, struct cell *out)
{
    double seconds;

    (void)field;
    return written(duration_read(text, scratch, &seconds), scratch, out);
}

static enum cause read_structured(const struct field *field, struct slice text,
                                  struct buffer *scratch, struct cell *out)
{
    return written(structured_read(field, text, scratch), scratch, out);
}

static int compare_numbers(const struct cell *a, const struct cell *b)
{
    return a->kind == CELL_INTEGER ? cell_compare(a, b) : number_compare(a->text, b->text);
}

/* A time with no zone is taken to be in UTC. */
static int compare_moments(const struct cell *a, const struct cell *b)
{
    struct slice left = a->text, right = b->text;

    slice_strip_suffix(&left, SLICE("Z"));
    slice_strip_suffix(&right, SLICE("Z"));
    return slice_compare(left, right);
}

static int compare_durations(const struct cell *a, const struct cell *b)
{
    double left, right;

    if (!duration_read(a->text, NULL, &left) || !duration_read(b->text, NULL, &right))
        return cell_compare(a, b);
    return (left > right) - (left < right);
}

static const struct {
    read_fn *read;
    int (*compare)(const struct cell *a, const struct cell *b);
    const char *example;
} types[] = {
    [FIELD_STRING] = {read_string, NULL, "text"},
    [FIELD_NUMBER] = {read_number, compare_numbers, "a number such as -1234.5"},
    [FIELD_INTEGER] = {read_number, compare_numbers, "a whole number such as -1234"},
    [FIELD_BOOLEAN] = {read_boolean, NULL, "one of the field's words for true and false"},
    [FIELD_DATE] = {read_calendar, compare_moments, "a date such as 2026-03-31"},
    [FIELD_TIME] = {read_calendar, compare_moments, "a time such as 14:30:00"},
    [FIELD_DATETIME] = {read_calendar, compare_moments, "a moment such as 2026-03-31T14:30:00Z"},
    [FIELD_YEAR] = {read_calendar, compare_moments, "a year such as 2026"},
    [FIELD_YEARMONTH] = {read_calendar, compare_moments, "a month such as 2026-03"},
    [FIELD_DURATION] = {read_duration, compare_durations, "a duration such as P1DT2H"},
    [FIELD_GEOPOINT] = {read_structured, NULL, "a longitude and latitude such as -1.25,51.75"},
    [FIELD_GEOJSON] = {read_structured, NULL, "GeoJSON"},
    [FIELD_OBJECT] = {read_structured, NULL, "a JSON object"},
    [FIELD_ARRAY] = {read_structured, NULL, "a JSON array"},
    [FIELD_ANY] = {read_string, NULL, "text"},
};

enum cause value_read(const struct field *field, struct slice text, struct buffer *scratch,
                      struct cell *out)
{
    buffer_clear(scratch);
    *out = (struct cell){.kind = field_cell_kind(field)};
    return types[field->type].read(field, text, scratch, out);
}

bool value_is_ordered(enum field_type type)
{
    return types[type].compare;
}

int value_compare(const struct field *field, const struct cell *a, const struct cell *b)
{
    return types[field->type].compare(a, b);
}

bool value_is_calendar(enum field_type type)
{
    return types[type].read == read_calendar;
}

const char *value_example(enum field_type type)
{
    return types[type].example;
}
