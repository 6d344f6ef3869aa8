/* column.h: how one column's values are shown to people, wherever in a report they stand. */
#pragma once

#include "common/policy/policy.h"
#include "renderer/spell.h"

struct column {
    const char *label; /* ready to show */
    const struct field *field;
    const struct display *display;
    bool is_key;
    bool is_code;     /* its values are Lazaret's own, such as missing_in_bank */
    bool is_quantity; /* it has the report's number format, unlike an id or a year */
    bool is_dated;    /* every value is a date, a month or the like, which sorts as it is written */
    bool is_signed;   /* it has a number below zero */
    bool is_rounded;  /* its numbers are floating point, whose last digits are noise */
    unsigned scale;   /* of a value's `minor` */
    unsigned decimals; /* shown */
};

enum value_kind {
    VALUE_EMPTY,
    VALUE_CELL,   /* that is no number */
    VALUE_NUMBER, /* a cell, or with none, a sum */
    VALUE_LABEL,  /* the report's own words, in `cell.text` */
};

struct value {
    enum value_kind kind;
    struct cell cell;
    sum_t minor;
};

/* What a column's format depends on, gathered from every cell. It starts zeroed. */
struct survey {
    bool has_date, has_other, has_negative;
    bool is_inexact; /* some number has more digits than a value holds */
    unsigned decimals;
    sum_t largest; /* whatever its sign */
};

void survey_add(struct survey *survey, const struct field *field, const struct cell *cell);
json_t *survey_to_json(const struct survey *survey);
MUST_USE bool survey_from_json(json_t *value, struct survey *out);

struct column column_make(const struct report_table *layout, size_t index,
                          const struct survey *survey, struct texts *texts);

/* For counts of rows, and for parts of a whole. */
struct column column_of_counts(const char *label);
struct column column_of_shares(const char *label);
/* For sums of `column`. */
struct column column_of_sums(struct column column, const char *label);

static inline bool column_is_numeric(const struct column *column)
{
    return field_is_numeric(column->field);
}

/* Missing first, then in the stated order, and otherwise numbers by value and text by bytes. */
int column_compare(const struct column *column, const struct cell *a, const struct cell *b);
/* The same, with numbers taken without their signs. */
int column_compare_sizes(const struct column *column, const struct cell *a, const struct cell *b);

struct value value_of(const struct column *column, const struct cell *cell);
struct value value_label(const char *text);
/* For column_of_shares. Empty unless both are numbers, and the whole is not zero. */
struct value value_share(const struct value *part, const struct value *whole);

static inline struct value value_number(sum_t minor)
{
    return (struct value){.kind = VALUE_NUMBER, .minor = minor};
}

/* An addend that is no number turns the sum into a label that says so. */
void value_add(struct value *sum, const struct value *addend);
/* A number at DECIMAL_MAX_SCALE, where those of any two columns compare. */
sum_t value_at_full_scale(const struct column *column, const struct value *value);
double value_double(const struct column *column, const struct value *value);

/* Whether a label stands in for the value. */
bool value_is_labelled(const struct column *column, const struct value *value);
/* The result borrows, as those of spell.h do. */
struct slice value_spell(const struct column *column, const struct value *value,
                         struct buffer *scratch);
/* For a heading or a sentence: never empty, and cut if it is long. */
const char *value_brief(const struct column *column, const struct value *value,
                        struct texts *texts);
