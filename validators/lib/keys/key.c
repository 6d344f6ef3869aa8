/* A cell is its kind in one byte, then an integer's bytes, or a length and text. The last cell
 * needs no length, and seldom its kind. Keys never leave the process, so integers are in the
 * machine's own order. */
#include "validators/lib/keys/key.h"

#include "common/base/short.h"
#include "common/wire/varint.h"

enum { HEAD_MAX_BYTES = 1 + VARINT_MAX_BYTES };

static inline uint8_t *put_cell(uint8_t *at, const struct cell *cell, bool is_last)
{
    if (cell->kind == CELL_TEXT && is_last && key_is_bare(cell->text))
        return short_copy(at, cell->text);
    *at++ = (uint8_t)cell->kind;
    if (cell->kind == CELL_TEXT)
        return short_copy(is_last ? at : varint_put(at, cell->text.len), cell->text);
    return cell->kind == CELL_INTEGER ? mempcpy(at, &cell->integer, sizeof cell->integer) : at;
}

void key_encode(const struct cell *row, struct columns columns, struct buffer *out)
{
    size_t most = columns.count * HEAD_MAX_BYTES;

    for (size_t i = 0; i < columns.count; i++)
        most += row[columns.at[i]].kind == CELL_TEXT ? row[columns.at[i]].text.len : 0;
    uint8_t *at = most ? buffer_extend(out, most) : NULL;

    if (!at)
        return;
    for (size_t i = 0; i < columns.count; i++)
        at = put_cell(at, &row[columns.at[i]], i + 1 == columns.count);
    out->len = (size_t)(at - out->ptr);
}

struct cell key_take(struct slice *key, bool is_last)
{
    struct cell cell = {.kind = CELL_TEXT};
    struct slice bytes;

    if (!key_is_bare(*key)) {
        cell.kind = slice_take(key, 1, &bytes) ? bytes.ptr[0] : CELL_MISSING;
        if (cell.kind == CELL_INTEGER && slice_take(key, sizeof cell.integer, &bytes))
            memcpy(&cell.integer, bytes.ptr, sizeof cell.integer);
    }
    uint64_t len = key->len;

    if (cell.kind == CELL_TEXT && (is_last || varint_take(key, &len))) {
        cell.text = slice_head(*key, len);
        *key = slice_skip(*key, len);
    }
    return cell;
}

void key_decode(struct slice key, struct columns columns, struct cell *row)
{
    for (size_t i = 0; i < columns.count; i++)
        row[columns.at[i]] = key_take(&key, i + 1 == columns.count);
}
