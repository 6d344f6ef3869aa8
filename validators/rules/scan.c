#include "validators/rules/scan.h"

#include "validators/rules/key.h"

/* A row passes through three stages, some steps apart, so that none waits for memory: it is
 * read and its slot is fetched, its entry is fetched, and it is visited. */
enum { ENTRY_LAG = 8, VISIT_LAG = 15, RING_ROWS = VISIT_LAG + 1 };

struct scan {
    struct keyed_table source;
    const struct keymap *map;
    row_visitor *visit;
    void *context;
    struct row ring[RING_ROWS];
    struct buffer keys[RING_ROWS];
    struct cell *cells; /* a row's worth for each place in the ring */
};

static void scan_free(struct scan *scan)
{
    free(scan->cells);
    for (size_t i = 0; i < RING_ROWS; i++)
        buffer_free(&scan->keys[i]);
}

static bool read_row(struct scan *scan, struct rows *rows, size_t place, struct error *err)
{
    struct cell *cells = &scan->cells[place * rows->kinds.len];
    struct buffer *key = &scan->keys[place];

    if (!rows_next(rows, &scan->ring[place].line, cells))
        return fail(err, "a typed table is malformed");
    scan->ring[place].key.bytes = key_of(cells, scan->source.key, key);
    if (scan->map)
        scan->ring[place].key.hash = keymap_prefetch_slot(scan->map, scan->ring[place].key.bytes);
    return !key->failed || buffer_ok(key, err);
}

/* The row that is at this stage in this step, or NULL. */
static struct row *lagging(struct scan *scan, uint64_t step, uint64_t lag, uint64_t count)
{
    return step >= lag && step - lag < count ? &scan->ring[(step - lag) % RING_ROWS] : NULL;
}

static bool scan_part(struct scan *scan, const struct table_part *part, struct error *err)
{
    const struct keymap *map = scan->map;
    struct rows rows = part->rows;

    for (size_t i = 0; i < RING_ROWS; i++)
        scan->ring[i] = (struct row){.file = part->file, .cells = &scan->cells[i * rows.kinds.len]};
    for (uint64_t step = 0; step < rows.count + VISIT_LAG; step++) {
        const struct row *for_entry = lagging(scan, step, ENTRY_LAG, rows.count);
        const struct row *ready = lagging(scan, step, VISIT_LAG, rows.count);

        if (step < rows.count && !read_row(scan, &rows, step % RING_ROWS, err))
            return false;
        if (map && for_entry)
            keymap_prefetch_entry(map, for_entry->key.hash);
        if (ready && !scan->visit(scan->context, ready, err))
            return false;
    }
    return rows_finished(&rows, err);
}

bool scan_table(struct keyed_table source, const struct keymap *map, row_visitor *visit,
                void *context, struct error *err)
{
    const struct table *table = source.table;
    AUTO(scan_free)
    struct scan scan = {.source = source, .map = map, .visit = visit, .context = context};

    scan.cells = calloc(RING_ROWS * table->schema->field_count, sizeof *scan.cells);
    if (!scan.cells)
        return fail_memory(err);
    for (size_t i = 0; i < RING_ROWS; i++)
        scan.keys[i] = buffer_new(KEY_BUFFER_BYTES);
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
