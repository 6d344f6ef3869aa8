/* grid.h: a sheet that is held in memory, for formats whose cells come in no fixed order. */
#pragma once

#include "validators/table/book.h"
#include "validators/table/merges.h"

struct grid {
    struct buffer cells, text, merges;
    struct tally hidden_rows;
    struct flaw flaw; /* the first cell that was past a limit */
    const struct limits *limits;
};

struct grid grid_new(const struct limits *limits);
void grid_free(struct grid *grid);

/* Rows are counted from 1 and columns from 0. Nothing is kept of an empty cell. */
MUST_USE bool grid_add(struct grid *grid, uint32_t row, uint32_t column, struct slice text,
                       struct cell_note note, struct error *err);
MUST_USE bool grid_merge(struct grid *grid, struct merge merge, struct error *err);

/* As a format's `read`, for a sheet whose data is a grid. */
MUST_USE bool grid_read(struct book *book, void *sheet, record_fn *each, void *context,
                        struct flaw *flaw, struct error *err);
