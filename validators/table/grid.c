#include "validators/table/grid.h"

#include <inttypes.h>

#include "validators/lib/archive/member.h"

struct grid_cell {
    uint32_t row, column, offset, len;
    struct cell_note note;
};

struct grid grid_new(const struct limits *limits)
{
    struct buffer empty = buffer_new(limits->worker_file_bytes);

    return (struct grid){empty, buffer_new(UINT32_MAX), empty, .limits = limits};
}

void grid_free(struct grid *grid)
{
    buffer_free(&grid->cells);
    buffer_free(&grid->text);
    buffer_free(&grid->merges);
}

bool grid_add(struct grid *grid, uint32_t row, uint32_t column, struct slice text,
              struct cell_note note, struct error *err)
{
    struct grid_cell cell = {row, column, (uint32_t)grid->text.len, (uint32_t)text.len, note};

    if (!text.len || grid->flaw.kind)
        return true;
    if (column >= grid->limits->table_columns || text.len > grid->limits->cell_bytes) {
        grid->flaw = (struct flaw){
            text.len > grid->limits->cell_bytes ? FLAW_LONG_CELL : FLAW_WIDE_ROW, row};
        return true;
    }
    buffer_add(&grid->text, text);
    buffer_add(&grid->cells, slice_of(&cell, sizeof cell));
    return !(grid->text.failed || grid->cells.failed) || book_refuse_size(err);
}

bool grid_merge(struct grid *grid, struct merge merge, struct error *err)
{
    buffer_add(&grid->merges, slice_of(&merge, sizeof merge));
    return !grid->merges.failed || book_refuse_size(err);
}

static int by_place(const void *a, const void *b)
{
    const struct grid_cell *left = a, *right = b;

    if (left->row != right->row)
        return left->row < right->row ? -1 : 1;
    return (left->column > right->column) - (left->column < right->column);
}

static void sort(struct grid_cell *cells, size_t count)
{
    size_t at = 1;

    while (at < count && by_place(&cells[at - 1], &cells[at]) <= 0)
        at++;
    if (at < count)
        qsort(cells, count, sizeof *cells, by_place);
}

bool grid_read(struct book *book, void *sheet, record_fn *each, void *context, struct flaw *flaw,
               struct error *err)
{
    struct grid *grid = sheet;
    struct grid_cell *all = (struct grid_cell *)grid->cells.ptr;
    size_t count = grid->cells.len / sizeof *all;
    AUTO_FREE struct slice *cells = calloc(book->limits->table_columns, sizeof *cells);
    AUTO_FREE struct cell_note *notes = calloc(book->limits->table_columns, sizeof *notes);
    AUTO_MERGER struct merger merger = {.each = each, .context = context};
    struct record record = {.cells = cells, .notes = notes, .damaged = book->damaged};

    if (!cells || !notes)
        return fail_memory(err);
    if (!merger_open(&grid->merges, book->limits, &merger, err))
        return false;
    sort(all, count);
    book->hidden_rows = grid->hidden_rows;
    *flaw = grid->flaw;
    for (size_t at = 0; at < count;) {
        struct record gap = {.line = record.line + 1};

        for (record.line = all[at].row, record.count = 0; at < count && all[at].row == record.line;
             at++) {
            if (all[at].column < record.count)
                return refuse(err, "row %" PRIu64 " has two values for one cell.", record.line);
            for (; record.count < all[at].column; record.count++) {
                cells[record.count] = SLICE("");
                notes[record.count] = (struct cell_note){0};
            }
            notes[record.count] = all[at].note;
            cells[record.count++] = slice_of(grid->text.ptr + all[at].offset, all[at].len);
        }
        if ((gap.line < record.line && !merger_add(&merger, &gap)) || !merger_add(&merger, &record))
            break;
    }
    return !merger.out_of_memory || fail_memory(err);
}
