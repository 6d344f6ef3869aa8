/* value.h: one untrusted cell, read strictly as its field's type and format. */
#pragma once

#include "common/policy/schema.h"
#include "validators/table/cause.h"

/* The cell borrows from `text`, or from `scratch`, whose contents are replaced. */
enum cause value_read(const struct field *field, struct slice text, struct buffer *scratch,
                      struct cell *out);

/* Whether values of the type can have a minimum and a maximum. */
bool value_is_ordered(enum field_type type);
int value_compare(const struct field *field, const struct cell *a, const struct cell *b);

bool value_is_calendar(enum field_type type);

static inline bool value_is_numeric(enum field_type type)
{
    return type == FIELD_NUMBER || type == FIELD_INTEGER;
}

/* The digits after the point of a CELL_INTEGER. */
static inline unsigned value_scale(const struct field *field)
{
    return field->type == FIELD_NUMBER ? field->scale : 0;
}

/* Whether `text` is one of `words`, which ends with NULL. */
bool value_is_among(struct slice text, const char *const *words);

/* For messages: "a date such as 2026-03-31". */
const char *value_example(enum field_type type);
