#include "common/wire/rows.h"

#include "common/base/short.h"
#include "common/wire/varint.h"

#define MAGIC SLICE("LZR1")
enum { TAG_MISSING, TAG_INTEGER, TAG_TEXT, COUNT_BYTES = 8 };
enum { HEAD_MAX_BYTES = 1 + VARINT_MAX_BYTES, FETCH_AHEAD_BYTES = 2048 };

int cell_compare(const struct cell *a, const struct cell *b)
{
    if (a->kind != b->kind)
        return a->kind < b->kind ? -1 : 1;
    if (a->kind == CELL_INTEGER)
        return (a->integer > b->integer) - (a->integer < b->integer);
    return a->kind == CELL_TEXT ? slice_compare(a->text, b->text) : 0;
}

bool cell_equal(const struct cell *a, const struct cell *b)
{
    return cell_compare(a, b) == 0;
}

/* All of a cell but its text. */
static inline uint8_t *put_head(uint8_t *at, const struct cell *cell)
{
    if (cell->kind != CELL_INTEGER)
        return varint_put(at, cell->kind == CELL_TEXT ? TAG_TEXT + cell->text.len : TAG_MISSING);
    uint64_t doubled = (uint64_t)cell->integer << 1;

    return varint_put_amount(varint_put(at, TAG_INTEGER), cell->integer < 0 ? ~doubled : doubled);
}

struct rows_writer rows_begin(struct writer *out, struct slice kinds)
{
    writer_add(out, MAGIC);
    writer_add_le(out, 4, kinds.len);
    writer_add(out, kinds);
    return (struct rows_writer){.out = out, .width = kinds.len};
}

RARE static void add_in_pieces(struct rows_writer *rows, uint64_t line, const struct cell *cells)
{
    uint8_t head[HEAD_MAX_BYTES];

    writer_add(rows->out, slice_of(head, (size_t)(varint_put(head, line) - head)));
    for (const struct cell *cell = cells; cell < cells + rows->width; cell++) {
        writer_add(rows->out, slice_of(head, (size_t)(put_head(head, cell) - head)));
        if (cell->kind == CELL_TEXT)
            writer_add(rows->out, cell->text);
    }
}

/* Straight into the writer's block, if the whole row fits there. */
static inline bool add_at_once(struct rows_writer *rows, uint64_t line, const struct cell *cells)
{
    struct writer *out = rows->out;
    uint8_t *at = out->block + out->len, *end = out->block + sizeof out->block;

    if (end - at < VARINT_MAX_BYTES)
        return false;
    at = varint_put(at, line);
    for (const struct cell *cell = cells, *last = cells + rows->width; cell < last; cell++) {
        struct slice text = cell->text;

        if (cell->kind == CELL_TEXT && (size_t)(end - at) >= HEAD_MAX_BYTES + text.len)
            at = short_copy(varint_put(at, TAG_TEXT + text.len), text);
        else if (cell->kind != CELL_TEXT && end - at >= HEAD_MAX_BYTES)
            at = put_head(at, cell);
        else
            return false;
    }
    out->len = (size_t)(at - out->block);
    return true;
}

void rows_add(struct rows_writer *rows, uint64_t line, const struct cell *cells)
{
    if (!add_at_once(rows, line, cells))
        add_in_pieces(rows, line, cells);
    rows->count++;
}

void rows_end(struct rows_writer *rows)
{
    writer_add_le(rows->out, COUNT_BYTES, rows->count);
}

bool rows_open(struct slice bytes, struct slice kinds, struct rows *out, struct error *err)
{
    uint64_t width;

    *out = (struct rows){0};
    if (!slice_strip_prefix(&bytes, MAGIC) || !slice_take_le(&bytes, 4, &width) ||
        !slice_take(&bytes, width, &out->kinds) || !slice_equal(out->kinds, kinds) ||
        bytes.len < COUNT_BYTES || !slice_take(&bytes, bytes.len - COUNT_BYTES, &out->rest) ||
        !slice_take_le(&bytes, COUNT_BYTES, &out->count) ||
        out->count > out->rest.len / (width + 1))
        return fail(err, "a typed table is malformed, or has other columns than the policy");
    return true;
}

static inline bool take_cell(struct slice *s, enum cell_kind expected, struct cell *cell)
{
    uint64_t tag, zigzag;

    if (!varint_take(s, &tag))
        return false;
    if (tag >= TAG_TEXT) {
        size_t len = tag - TAG_TEXT;

        if (expected != CELL_TEXT || len > s->len)
            return false;
        *cell = (struct cell){.kind = CELL_TEXT, .text = slice_of(s->ptr, len)};
        *s = slice_of(s->ptr + len, s->len - len);
    } else if (tag == TAG_INTEGER) {
        if (expected != CELL_INTEGER || !varint_take_amount(s, &zigzag))
            return false;
        *cell =
            (struct cell){.kind = CELL_INTEGER, .integer = (int64_t)(zigzag >> 1 ^ -(zigzag & 1))};
    } else {
        *cell = (struct cell){.kind = CELL_MISSING};
    }
    return true;
}

bool rows_take(struct rows *rows, size_t count, uint64_t *lines, struct cell *cells)
{
    struct slice rest = rows->rest, kinds = rows->kinds;

    if (count > rows->count - rows->taken)
        return false;
    for (size_t row = 0; row < count; row++) {
        /* The processor's own fetching stops at each page. */
        __builtin_prefetch(slice_skip(rest, FETCH_AHEAD_BYTES).ptr);
        if (!varint_take(&rest, &lines[row]))
            return false;
        for (size_t i = 0; i < kinds.len; i++)
            if (!take_cell(&rest, kinds.ptr[i], cells++))
                return false;
    }
    rows->rest = rest;
    rows->taken += count;
    return true;
}

bool rows_finished(const struct rows *rows, struct error *err)
{
    return (rows->taken == rows->count && rows->rest.len == 0) ||
           fail(err, "a typed table is malformed");
}
