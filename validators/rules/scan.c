#include "validators/rules/scan.h"

#include "validators/rules/key.h"

/* Enough for the first key's memory to arrive while the last is hashed. */
enum { BATCH_ROWS = 64 };

struct scan {
    struct keyed_table source;
    const struct keymap *map;
    row_visitor *visit;
    void *context;

    uint64_t lines[BATCH_ROWS];
    struct cell *cells; /* a row's worth for each line */
    struct hashed_key keys[BATCH_ROWS];
    struct buffer key_bytes[BATCH_ROWS];
};

static void scan_free(struct scan *scan)
{
    free(scan->cells);
    for (size_t i = 0; i < BATCH_ROWS; i++)
        buffer_free(&scan->key_bytes[i]);
}

static bool read_batch(struct scan *scan, struct rows *rows, size_t count, struct error *err)
{
    const struct cell *cells = scan->cells;
    struct columns key = scan->source.key;
    size_t width = rows->kinds.len;

    if (!rows_take(rows, count, scan->lines, scan->cells))
        return fail(err, "a typed table is malformed");
    for (size_t i = 0; i < count; i++, cells += width)
        if (!key_of(cells, key, &scan->key_bytes[i], &scan->keys[i].bytes, err))
            return false;
    if (scan->map)
        keymap_hash_ahead(scan->map, scan->keys, count);
    return true;
}

static bool scan_part(struct scan *scan, const struct table_part *part, struct error *err)
{
    struct rows rows = part->rows;

    while (rows.taken < rows.count) {
        size_t count = rows.count - rows.taken < BATCH_ROWS ? rows.count - rows.taken : BATCH_ROWS;
        struct row row = {.file = part->file, .cells = scan->cells};

        if (!read_batch(scan, &rows, count, err))
            return false;
        for (size_t i = 0; i < count; i++, row.cells += rows.kinds.len) {
            row.line = scan->lines[i];
            row.key = scan->keys[i];
            if (!scan->visit(scan->context, &row, err))
                return false;
        }
    }
    return rows_finished(&rows, err);
}

bool scan_table(struct keyed_table source, const struct keymap *map, row_visitor *visit,
                void *context, struct error *err)
{
    const struct table *table = source.table;
    AUTO(scan_free)
    struct scan scan = {.source = source, .map = map, .visit = visit, .context = context};

    scan.cells = calloc(BATCH_ROWS * table->schema->field_count, sizeof *scan.cells);
    if (!scan.cells)
        return fail_memory(err);
    for (size_t i = 0; i < BATCH_ROWS; i++)
        scan.key_bytes[i] = buffer_new(KEY_BUFFER_BYTES);
    for (size_t i = 0; i < table->part_count; i++)
        if (!scan_part(&scan, &table->parts[i], err))
            return false;
    return true;
}

struct search {
    struct slice key;
    struct position *found;
};

static bool note_if_sought(void *context, const struct row *row, struct error *err)
{
    const struct search *search = context;

    (void)err;
    if (!search->found->line && slice_equal(row->key.bytes, search->key))
        *search->found = (struct position){row->file, row->line};
    return true;
}

bool scan_locate(struct keyed_table source, struct slice key, struct position *out,
                 struct error *err)
{
    *out = (struct position){0};
    return scan_table(source, NULL, note_if_sought, &(struct search){key, out}, err);
}
