#include "validators/rules/scan.h"

#include "validators/rules/key.h"

enum { BATCH_ROWS = 32 };

struct batch {
    struct row rows[BATCH_ROWS];
    size_t count;
    struct cell *cells;
    struct buffer keys;
};

static void batch_free(struct batch *batch)
{
    free(batch->cells);
    buffer_free(&batch->keys);
}

/* Leaves each key's length in its row. The buffer may yet move, so the pointers come later. */
static void read_batch(struct rows *rows, struct slice file, struct columns key,
                       struct batch *batch)
{
    buffer_clear(&batch->keys);
    for (batch->count = 0; batch->count < BATCH_ROWS; batch->count++) {
        struct cell *cells = &batch->cells[batch->count * rows->kinds.len];
        struct row *row = &batch->rows[batch->count];
        size_t start = batch->keys.len;

        if (!rows_next(rows, &row->line, cells))
            return;
        key_encode(cells, key, &batch->keys);
        row->file = file;
        row->cells = cells;
        row->key.bytes.len = batch->keys.len - start;
    }
}

static void prepare_keys(struct batch *batch, const struct keymap *map)
{
    struct slice keys = buffer_slice(&batch->keys);

    for (struct row *row = batch->rows; row < batch->rows + batch->count; row++) {
        struct slice key = slice_head(keys, row->key.bytes.len);

        keys = slice_skip(keys, key.len);
        row->key = map ? keymap_hash(map, key) : (struct hashed_key){key, 0};
        if (map)
            keymap_prefetch_slot(map, row->key.hash);
    }
    for (size_t i = 0; map && i < batch->count; i++)
        keymap_prefetch_entry(map, batch->rows[i].key.hash);
}

bool scan_table(struct keyed_table source, const struct keymap *map, row_visitor *visit,
                void *context, struct error *err)
{
    const struct table *table = source.table;
    AUTO(batch_free)
    struct batch batch = {.cells =
                              calloc(BATCH_ROWS * table->schema->field_count, sizeof *batch.cells),
                          .keys = buffer_new(KEY_BUFFER_BYTES)};

    if (!batch.cells)
        return fail_memory(err);
    for (size_t part = 0; part < table->part_count; part++) {
        struct rows rows = table->parts[part].rows;

        do {
            read_batch(&rows, table->parts[part].file, source.key, &batch);
            if (!buffer_ok(&batch.keys, err))
                return false;
            prepare_keys(&batch, map);
            for (size_t i = 0; i < batch.count; i++)
                if (!visit(context, &batch.rows[i], err))
                    return false;
        } while (batch.count == BATCH_ROWS);
        if (!rows_finished(&rows, err))
            return false;
    }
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
