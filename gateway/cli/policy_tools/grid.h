/* grid.h: a table output as the text of its cells, which can be changed and written back. */
#pragma once

#include "cli/policy_tools/bench.h"

/* It starts zeroed. */
struct grid {
    const struct schema *schema;
    struct slice **rows; /* with room for one more */
    size_t count;
    struct slice mapping;
    struct arena arena;
};

#define AUTO_GRID AUTO(grid_free)
void grid_free(struct grid *grid);

/* Cells keep the job's own spelling, so a rewrite obeys the field's format as the file did. */
MUST_USE bool grid_read(struct bench *bench, const struct output *output, const char *file,
                        struct grid *out, struct error *err);

/* `extra`, unless NULL, is both the heading and every value of one more column. */
void grid_write(const struct grid *grid, const char *extra, struct buffer *out);
