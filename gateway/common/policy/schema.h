/* schema.h: the columns of a table, in the words of Frictionless Table Schema. */
#pragma once

#include "common/base/json.h"
#include "common/wire/rows.h"

enum field_type {
    FIELD_STRING,
    FIELD_NUMBER,
    FIELD_INTEGER,
    FIELD_BOOLEAN,
    FIELD_DATE,
    FIELD_TIME,
    FIELD_DATETIME,
    FIELD_YEAR,
    FIELD_YEARMONTH,
    FIELD_DURATION,
    FIELD_GEOPOINT,
    FIELD_GEOJSON,
    FIELD_OBJECT,
    FIELD_ARRAY,
    FIELD_ANY,
};

extern const char *const field_type_names[]; /* ends with NULL */

/* Bounds and choices are text, as the policy spells them; NULL where there is none. */
struct constraints {
    bool required, unique;
    uint64_t min_length, max_length; /* max_length is UINT64_MAX where there is none */
    const char *minimum, *maximum, *exclusive_minimum, *exclusive_maximum;
    const char *pattern; /* XML Schema syntax */
    const char *const *choices;
};

/* Positions in a schema's fields. */
struct columns {
    const size_t *at;
    size_t count;
};

/* Every list of text ends with NULL, and is NULL itself where the policy gives none. */
struct field {
    const char *name;
    const char *description; /* or NULL */
    const char *compute;     /* an SQL expression, in an input; NULL if it is read from the file */
    struct columns operands; /* the fields that `compute` may read */
    const char *title;       /* its label in a report; the name by default */
    enum field_type type;
    bool has_scale;
    unsigned scale;
    const char *format; /* NULL for the default */
    const char *decimal_char, *group_char;
    const char *const *aliases;
    uint64_t column; /* its place in an export, from 1; or 0 to go by the headings */
    const char *const *true_values, *const *false_values;
    const char *const *missing_values; /* the field's own, else the table's, else [""] */
    struct constraints constraints;
    bool is_pseudonymous; /* it is neverRelease, and a plan sees its rows */
    bool never_release;   /* inputs only */
};

struct foreign_key {
    struct columns columns;
    const struct input *input; /* the table referred to: one of these two is set */
    const struct output *output;
    struct columns referred;
};

struct schema {
    const struct field *fields;
    size_t field_count;
    struct slice kinds; /* for rows_begin and rows_open */
    struct columns primary_key;
    const struct columns *unique_keys;
    size_t unique_key_count;
    const struct foreign_key *foreign_keys;
    size_t foreign_key_count;
    const char *const *names; /* of the fields; ends with NULL */
};

enum { SCHEMA_MAX_FIELDS = 4096 };
#define NO_COLUMN SIZE_MAX

/* The position of a field, or NO_COLUMN. */
size_t schema_find(const struct schema *schema, const char *name);
bool columns_have(struct columns columns, size_t column);

/* As SQL, rules and code see it: text, if it is pseudonymous. */
struct field field_as_seen(const struct field *field);

/* Whether it is held as an integer that can be added up. */
static inline bool field_is_amount(const struct field *field)
{
    return field->type == FIELD_INTEGER || (field->type == FIELD_NUMBER && field->has_scale);
}

static inline enum cell_kind field_cell_kind(const struct field *field)
{
    return field_is_amount(field) || field->type == FIELD_BOOLEAN ? CELL_INTEGER : CELL_TEXT;
}
