/* column.h: a field of the policy made ready for use, and the faults of its cells so far. */
#pragma once

#include "validators/table/findings.h"
#include "validators/table/value.h"

enum bound { BOUND_MINIMUM, BOUND_ABOVE, BOUND_MAXIMUM, BOUND_BELOW, BOUND_COUNT };

struct column {
    const struct field *field;
    struct field standard; /* the same, but for values in their standard spelling */
    bool required, constrained;
    bool only_empty_is_missing;
    struct pattern *pattern;
    struct cell bounds[BOUND_COUNT]; /* missing where there is none */
    struct cell *choices;            /* sorted */
    size_t choice_count;
    struct buffer scratch; /* for the present cell */
    struct tally faults[CAUSE_COUNT];
    json_t *readings; /* the choices that would settle CAUSE_AMBIGUOUS */
};

/* Fails with ERROR_INVALID if the field's format or constraints make no sense. `*out` must start
 * zeroed, and needs column_free whatever the result. */
MUST_USE bool column_open(const struct field *field, struct arena *arena, struct column *out,
                          struct error *err);
void column_free(struct column *column);

static inline bool column_is_missing(const struct column *column, struct slice text)
{
    return column->only_empty_is_missing ? text.len == 0
                                         : value_is_among(text, column->field->missing_values);
}

enum cause column_check_slowly(const struct column *column, struct slice text,
                               const struct cell *cell);

/* Holds a cell, which was read from `text`, to the constraints. */
static inline enum cause column_check(const struct column *column, struct slice text,
                                      const struct cell *cell)
{
    if (cell->kind == CELL_MISSING)
        return column->required ? CAUSE_REQUIRED : CAUSE_NONE;
    return column->constrained ? column_check_slowly(column, text, cell) : CAUSE_NONE;
}

void column_add_fault(struct column *column, enum cause cause, uint64_t line, struct slice text);

/* A finding for each cause. */
void column_explain(const struct column *column, const struct findings *findings);
