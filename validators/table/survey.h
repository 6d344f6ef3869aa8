/* survey.h: where the table is in an export whose columns nobody has declared.
 *
 * With no names to look for, the header is the first row that is about as full as the fullest. */
#pragma once

#include "validators/table/export.h"

struct survey {
    size_t view;
    uint64_t first_line;  /* the header's, or the first row's if there is none; 0 for no table */
    uint64_t header_line; /* the same, or the lower of a header's two rows */
    size_t width;         /* the cells that its first rows use */
    json_t *choices;      /* of a sheet, if several hold a table */
};

static inline void survey_free(struct survey *survey)
{
    json_release(&survey->choices);
}

/* `input` has a person's settings. */
MUST_USE bool survey_export(struct export *export, const struct input *input, struct survey *out,
                            struct error *err);
