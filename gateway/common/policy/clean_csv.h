/* clean_csv.h: typed cells as the CSV that a job reads: UTF-8, commas, LF, canonical values. */
#pragma once

#include "common/policy/schema.h"

void clean_add_text(struct writer *out, struct slice text);
void clean_add_cell(struct writer *out, const struct field *field, const struct cell *cell);
/* `start` is the writer's position before the row. */
void clean_end_row(struct writer *out, uint64_t start);

/* Whole lines, for a table with no columns but its schema's. */
void clean_add_header(struct writer *out, const struct schema *schema);
void clean_add_row(struct writer *out, const struct schema *schema, const struct cell *row);
