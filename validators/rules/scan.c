#include "validators/rules/scan.h"

#include "validators/lib/keys/key.h"

enum { BATCH_ROWS = KEYMAP_BATCH, BATCH_CELLS = 16384, MAX_ROUNDS = 8 };

struct scan {
    struct keyed_table source;
    const struct keymap *map;
    row_visitor *visit;
    void *context;
    size_t round, rounds;

    size_t batch_rows; /* fewer for a wide table */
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
    for (size_t i = 0; i < count && key.count; i++, cells += width)
        if (!key_of(cells, key, &scan->key_bytes[i], &scan->keys[i].bytes, err))
            return false;
    return true;
}

/* Keeps the rows of this round, and gives their number. */
static size_t narrow_batch(struct scan *scan, size_t count, size_t width)
{
    size_t kept = 0;

    for (size_t i = 0; i < count; i++) {
        if (keymap_part_of(scan->keys[i].bytes, scan->rounds) != scan->round)
            continue;
        memmove(&scan->cells[kept * width], &scan->cells[i * width], width * sizeof *scan->cells);
        scan->lines[kept] = scan->lines[i];
        scan->keys[kept++] = scan->keys[i];
    }
    return kept;
}

static bool visit_batch(struct scan *scan, const struct table_part *part, size_t count,
                        struct error *err)
{
    struct row row = {.file = part->file, .cells = scan->cells};

    if (scan->rounds > 1)
        count = narrow_batch(scan, count, part->rows.kinds.len);
    if (scan->map)
        keymap_look_ahead(scan->map, scan->keys, count);
    for (size_t i = 0; i < count; i++) {
        row.line = scan->lines[i];
        row.key = scan->keys[i];
        if (!scan->visit(scan->context, &row, err))
            return false;
        row.cells += part->rows.kinds.len;
    }
    return true;
}

static bool scan_part(struct scan *scan, const struct table_part *part, struct error *err)
{
    struct rows rows = part->rows;

    while (rows.taken < rows.count) {
        size_t count =
            rows.count - rows.taken < scan->batch_rows ? rows.count - rows.taken : scan->batch_rows;

        if (!read_batch(scan, &rows, count, err) || !visit_batch(scan, part, count, err))
            return false;
    }
    return rows_finished(&rows, err);
}

size_t scan_rounds(const struct keymap *map, uint64_t keys, const struct limits *limits)
{
    uint64_t rounds = 1 + keymap_estimate(map, keys) / (limits->worker_memory / 3 + 1);

    return rounds < MAX_ROUNDS ? rounds : MAX_ROUNDS;
}

bool scan_in_rounds(struct keyed_table source, const struct keymap *map, size_t rounds,
                    row_visitor *visit, void *context, struct error *err)
{
    const struct table *table = source.table;
    AUTO(scan_free)
    struct scan scan = {
        .source = source, .map = map, .visit = visit, .context = context, .rounds = rounds};
    size_t width = table->schema->field_count;

    scan.batch_rows = width * BATCH_ROWS > BATCH_CELLS ? 1 + BATCH_CELLS / (width + 1) : BATCH_ROWS;
    scan.cells = calloc(scan.batch_rows * width, sizeof *scan.cells);
    if (!scan.cells)
        return fail_memory(err);
    for (size_t i = 0; i < BATCH_ROWS; i++) {
        scan.key_bytes[i] = buffer_new(KEY_BUFFER_BYTES);
        scan.keys[i].bytes = SLICE("");
    }
    for (; scan.round < rounds; scan.round++)
        for (size_t i = 0; i < table->part_count; i++)
            if (!scan_part(&scan, &table->parts[i], err))
                return false;
    return true;
}

bool scan_table(struct keyed_table source, const struct keymap *map, row_visitor *visit,
                void *context, struct error *err)
{
    return scan_in_rounds(source, map, 1, visit, context, err);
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
