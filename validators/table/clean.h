/* clean.h: the CSV that a job reads: UTF-8, commas, LF, the policy's names, canonical values. */
#pragma once

#include "validators/table/header.h"

struct clean {
    struct writer *out;
    const struct schema *schema;
    size_t *others; /* the positions of the undeclared columns that the job gets too */
    size_t other_count;
};

/* Writes the header. */
MUST_USE bool clean_begin(struct writer *out, const struct input *input,
                          const struct header *header, struct arena *arena, struct clean *clean,
                          struct error *err);

/* `row` has the declared cells of `record`. */
void clean_add(const struct clean *clean, const struct cell *row, const struct record *record);
