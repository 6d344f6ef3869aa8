/* A cell is its kind in one byte, then an integer's bytes, or a length and text. The last cell
 * needs no length, and seldom its kind. Keys never leave the process, so numbers are in the
 * machine's own order. */
#include "validators/lib/keys/key.h"

static inline void encode_cell(const struct cell *cell, bool is_last, struct buffer *out)
{
    bool is_text = cell->kind == CELL_TEXT;
    bool has_number = is_text ? !is_last : cell->kind == CELL_INTEGER;
    int64_t number = is_text ? (int64_t)cell->text.len : cell->integer;
    size_t head = 1 + (has_number ? sizeof number : 0), tail = is_text ? cell->text.len : 0;

    if (is_text && is_last && key_is_bare(cell->text)) {
        buffer_add(out, cell->text);
        return;
    }
    uint8_t *bytes = buffer_extend(out, head + tail);

    if (!bytes)
        return;
    bytes[0] = (uint8_t)cell->kind;
    if (has_number)
        memcpy(bytes + 1, &number, sizeof number);
    if (tail)
        memcpy(bytes + head, cell->text.ptr, tail);
}

void key_encode(const struct cell *row, struct columns columns, struct buffer *out)
{
    for (size_t i = 0; i < columns.count; i++)
        encode_cell(&row[columns.at[i]], i + 1 == columns.count, out);
}

struct cell key_take(struct slice *key, bool is_last)
{
    struct slice kind, bytes;
    int64_t number = 0;

    if (key_is_bare(*key) && slice_take(key, key->len, &bytes))
        return (struct cell){.kind = CELL_TEXT, .text = bytes};
    if (!slice_take(key, 1, &kind) || kind.ptr[0] == CELL_MISSING)
        return (struct cell){.kind = CELL_MISSING};
    if (kind.ptr[0] == CELL_TEXT && is_last)
        number = (int64_t)key->len;
    else if (slice_take(key, sizeof number, &bytes))
        memcpy(&number, bytes.ptr, sizeof number);
    if (kind.ptr[0] == CELL_INTEGER)
        return (struct cell){.kind = CELL_INTEGER, .integer = number};
    bytes = slice_head(*key, (size_t)number);
    *key = slice_skip(*key, bytes.len);
    return (struct cell){.kind = CELL_TEXT, .text = bytes};
}

void key_decode(struct slice key, struct columns columns, struct cell *row)
{
    for (size_t i = 0; i < columns.count; i++)
        row[columns.at[i]] = key_take(&key, i + 1 == columns.count);
}
