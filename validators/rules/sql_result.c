#include "validators/rules/sql_result.h"

#include <math.h>
#include <stdio.h>

#include "common/base/decimal.h"
#include "common/base/scan.h"
#include "validators/rules/sql_functions.h"

/* A column whose values need more places than this, and than its sources have, gets no scale. */
enum { MOST_FOUND_PLACES = 6, MANY_PLACES = 18, FIRST_YEAR = 1000, LAST_YEAR = 9999 };

struct result_column result_column_for(const struct database *database, const struct field *field)
{
    struct result_column column = {.field = field};

    column.position = database_position(database, field, &column.is_minor);
    return column;
}

struct datum result_datum(const struct database *database, int position)
{
    sqlite3_value *value = sqlite3_column_value(database->statement, position);
    struct datum datum = datum_of_value(value);

    /* As in a file, an empty text is a missing value. */
    return datum.type == SQLITE_TEXT && !datum.len ? (struct datum){0} : datum;
}

static struct number number_of(const struct database *database, struct datum datum)
{
    return datum.type == SQLITE_INTEGER ? number_integer(datum.integer)
                                        : number_of_double(&database->known, datum.real);
}

static unsigned places_of(struct number number)
{
    number = number_round(number, MANY_PLACES, ROUND_HALF_UP);
    return number.kind == NUMBER_INEXACT ? MANY_PLACES : number_trim(number).scale;
}

/* Fifteen digits are all that a double is sure of, so none of them is noise. */
static bool spell(struct result_column *column, struct number number, struct cell *out)
{
    unsigned places = places_of(number);
    int64_t minor;

    if (number.kind != NUMBER_INEXACT && places <= MOST_FOUND_PLACES &&
        number_to_minor(number, places, &minor))
        snprintf(column->digits, sizeof column->digits, "%s", decimal_format(minor, places).text);
    else
        snprintf(column->digits, sizeof column->digits, "%.15g", number_double(number) + 0.0);
    out->text = slice_text(column->digits);
    return isfinite(number_double(number));
}

bool result_cell(const struct database *database, struct result_column *column, struct datum datum,
                 struct cell *out)
{
    unsigned scale = column->is_minor ? 0 : column->field->scale;

    *out = (struct cell){.kind = datum.type ? field_cell_kind(column->field) : CELL_MISSING};
    if (!datum.type || datum.type == SQLITE_BLOB)
        return !datum.type;
    if (datum.type == SQLITE_TEXT) {
        out->text = slice_of(datum.text, datum.len);
        return out->kind == CELL_TEXT || sql_minor(out->text, scale, &out->integer);
    }
    struct number number = number_of(database, datum);

    if (out->kind == CELL_TEXT)
        return spell(column, number, out);
    if (column->may_round)
        number = number_round(number, (int)scale, ROUND_HALF_UP);
    return number_to_minor(number, scale, &out->integer);
}

bool result_within_rows(const struct limits *limits, uint64_t rows, struct error *err)
{
    return rows <= limits->computed_rows ||
           fail_as(err, ERROR_BAD_INPUT,
                   "the result has more rows than the computedRows limit of %s",
                   units_format(UNIT_COUNT, limits->computed_rows).text);
}

/* Each 9 of `shape` stands for a digit. A `*` at its end stands for anything. */
static bool has_shape(struct datum datum, const char *shape)
{
    size_t at = 0;

    for (; at < datum.len && shape[at] && shape[at] != '*'; at++)
        if (shape[at] == '9' ? !is_digit(datum.text[at]) : datum.text[at] != (uint8_t)shape[at])
            return false;
    return shape[at] == '*' || (!shape[at] && at == datum.len);
}

static bool fits_guess(enum field_type type, struct datum datum)
{
    static const char *const shapes[FIELD_ANY + 1] = {
        [FIELD_DATE] = "9999-99-99",
        [FIELD_YEARMONTH] = "9999-99",
        [FIELD_TIME] = "99:99:99*",
        [FIELD_DATETIME] = "9999-99-99T99:99:99*",
    };

    if (datum.type == SQLITE_TEXT)
        return shapes[type] && has_shape(datum, shapes[type]);
    return datum.type == SQLITE_INTEGER &&
           (type == FIELD_BOOLEAN
                ? datum.integer == 0 || datum.integer == 1
                : type == FIELD_YEAR && datum.integer >= FIRST_YEAR && datum.integer <= LAST_YEAR);
}

void survey_add(struct survey *survey, const struct database *database, struct datum datum)
{
    if (!datum.type)
        return;
    survey->has_stranger |= !fits_guess(survey->guess.type, datum);
    if (datum.type != SQLITE_INTEGER && datum.type != SQLITE_FLOAT) {
        survey->has_text = true;
        return;
    }
    struct number number = number_of(database, datum);
    long double size = fabsl(number_value(number));
    unsigned places = size > 0 && size < 1e-12L ? MANY_PLACES : places_of(number);

    survey->has_number = true;
    survey->has_real |= datum.type == SQLITE_FLOAT;
    survey->places = places > survey->places ? places : survey->places;
    survey->largest = fmaxl(survey->largest, size);
}

void survey_settle(const struct survey *survey, struct field *field)
{
    struct guess guess = survey->guess;
    unsigned scale = survey->places > guess.scale ? survey->places : guess.scale;
    bool is_special = guess.type >= FIELD_BOOLEAN && guess.type <= FIELD_YEARMONTH;
    bool is_numeric = guess.type == FIELD_NUMBER || guess.type == FIELD_INTEGER ||
                      guess.type == FIELD_ANY || survey->has_number;

    if (is_special && !survey->has_stranger)
        field->type = guess.type;
    else if (survey->has_text || !is_numeric)
        field->type = FIELD_STRING;
    else
        field->type = survey->has_real || guess.type == FIELD_NUMBER ? FIELD_NUMBER : FIELD_INTEGER;
    field->has_scale = field->type == FIELD_NUMBER &&
                       (scale <= MOST_FOUND_PLACES || scale == guess.scale) &&
                       survey->largest * powl(10, scale) < INT64_MAX;
    field->scale = field->has_scale ? scale : 0;
}
