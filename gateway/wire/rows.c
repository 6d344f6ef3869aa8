#include "wire/rows.h"

#define MAGIC SLICE("LZR1")
enum { TAG_MISSING, TAG_INTEGER, TAG_TEXT, VARINT_MAX_BYTES = 10, COUNT_BYTES = 8 };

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

static inline void add_varint(struct writer *out, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        writer_add_byte(out, (uint8_t)(value | 0x80));
    writer_add_byte(out, (uint8_t)value);
}

static inline bool take_varint(struct slice *s, uint64_t *out)
{
    uint64_t value = 0;

    for (size_t i = 0; i < s->len && i < VARINT_MAX_BYTES; i++) {
        value |= (uint64_t)(s->ptr[i] & 0x7F) << (7 * i);
        if (s->ptr[i] < 0x80) {
            *s = slice_skip(*s, i + 1);
            *out = value;
            return true;
        }
    }
    return false;
}

struct rows_writer rows_begin(struct writer *out, struct slice kinds)
{
    writer_add(out, MAGIC);
    writer_add_le(out, 4, kinds.len);
    writer_add(out, kinds);
    return (struct rows_writer){.out = out, .width = kinds.len};
}

void rows_add(struct rows_writer *rows, uint64_t line, const struct cell *cells)
{
    add_varint(rows->out, line);
    for (const struct cell *cell = cells; cell < cells + rows->width; cell++) {
        if (cell->kind == CELL_TEXT) {
            add_varint(rows->out, TAG_TEXT + cell->text.len);
            writer_add(rows->out, cell->text);
        } else if (cell->kind == CELL_INTEGER) {
            uint64_t doubled = (uint64_t)cell->integer << 1;

            add_varint(rows->out, TAG_INTEGER);
            add_varint(rows->out, cell->integer < 0 ? ~doubled : doubled);
        } else {
            add_varint(rows->out, TAG_MISSING);
        }
    }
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

    if (!take_varint(s, &tag))
        return false;
    *cell = (struct cell){.kind = tag == TAG_MISSING ? CELL_MISSING : expected};
    if (tag == TAG_MISSING)
        return true;
    if (tag >= TAG_TEXT)
        return expected == CELL_TEXT && slice_take(s, tag - TAG_TEXT, &cell->text);
    if (expected != CELL_INTEGER || !take_varint(s, &zigzag))
        return false;
    cell->integer = (int64_t)(zigzag & 1 ? ~(zigzag >> 1) : zigzag >> 1);
    return true;
}

bool rows_next(struct rows *rows, uint64_t *line, struct cell *cells)
{
    struct slice rest = rows->rest;

    if (rows->taken == rows->count || !take_varint(&rest, line))
        return false;
    for (size_t i = 0; i < rows->kinds.len; i++)
        if (!take_cell(&rest, rows->kinds.ptr[i], &cells[i]))
            return false;
    rows->rest = rest;
    rows->taken++;
    return true;
}

bool rows_finished(const struct rows *rows, struct error *err)
{
    return (rows->taken == rows->count && rows->rest.len == 0) ||
           fail(err, "a typed table is malformed");
}
