/* rows.h: a typed table, as a parser hands it to the rules and the renderer.
 *
 * The writer may be compromised, so the reader checks every length and every cell's kind against
 * the columns that it expects. Text is not checked for UTF-8 here.
 *
 *     rows = "LZR1" kind-count:u32 kind:u8* row* row-count:u64
 *     row  = line:varint cell*
 *     cell = 0 (missing) | 1 zigzag-varint (integer) | varint(2 + length) bytes (text) */
#pragma once

#include "common/base/writer.h"

/* Integers, booleans (0 or 1) and numbers with a scale (in their smallest unit) are CELL_INTEGER.
 * Every other type is CELL_TEXT in its canonical spelling, so equal values have equal bytes. */
enum cell_kind { CELL_MISSING, CELL_INTEGER, CELL_TEXT };

struct cell {
    enum cell_kind kind;
    int64_t integer;
    struct slice text; /* borrows */
};

bool cell_equal(const struct cell *a, const struct cell *b);
/* Missing first, integers by value, text by bytes. */
int cell_compare(const struct cell *a, const struct cell *b);

struct rows_writer {
    struct writer *out;
    size_t width;
    uint64_t count;
};

/* `kinds` has one enum cell_kind for each column. */
struct rows_writer rows_begin(struct writer *out, struct slice kinds);
/* `line` is where a person finds the row in its file, counted from 1. */
void rows_add(struct rows_writer *rows, uint64_t line, const struct cell *cells);
void rows_end(struct rows_writer *rows);

/* A position in a table. Copy it to come back to the same row. */
struct rows {
    struct slice rest;
    struct slice kinds;
    uint64_t count; /* of the whole table */
    uint64_t taken;
};

MUST_USE bool rows_open(struct slice bytes, struct slice kinds, struct rows *out,
                        struct error *err);

/* Fills a line, and a cell for each column, for each of `count` rows. False if there are not that
 * many left, and at a malformed row: after the loop, rows_finished tells which. */
MUST_USE bool rows_take(struct rows *rows, size_t count, uint64_t *lines, struct cell *cells);

MUST_USE static inline bool rows_next(struct rows *rows, uint64_t *line, struct cell *cells)
{
    return rows_take(rows, 1, line, cells);
}

MUST_USE bool rows_finished(const struct rows *rows, struct error *err);
