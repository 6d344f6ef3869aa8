#include "renderer/tally.h"

struct key {
    struct cell cells[PIVOT_MAX_KEYS];
    size_t place;
    double weight; /* the size of what was tallied under it */
};

/* The values of an axis, sorted for the search. */
struct keys {
    const struct table *table;
    struct axis axis;
    struct key *at;
    size_t count, room;
    bool has_others;
};

bool axis_goes_by_value(const struct table *table, size_t column, bool is_crossed)
{
    const struct column *about = &table->columns[column];

    /* Where two axes cross, the first group may lack a month that later ones have. */
    return about->display->is_ordered || !table->has_stated_order ||
           (is_crossed && (about->is_dated || column_is_numeric(about)));
}

static int by_cells(const void *left, const void *right, void *context)
{
    const struct key *a = left, *b = right;
    const struct keys *keys = context;
    int order = 0;

    for (size_t i = 0; !order && i < keys->axis.by.count; i++)
        order =
            column_compare(&keys->table->columns[keys->axis.by.at[i]], &a->cells[i], &b->cells[i]);
    return order;
}

static int by_place(const void *left, const void *right)
{
    const struct key *a = left, *b = right;

    return (a->place > b->place) - (a->place < b->place);
}

static int by_weight(const void *left, const void *right)
{
    const struct key *a = left, *b = right;

    return a->weight != b->weight ? (a->weight < b->weight ? 1 : -1) : by_place(a, b);
}

static struct key key_of(const struct keys *keys, const struct cell *cells)
{
    struct key key = {.place = keys->count};

    for (size_t i = 0; i < keys->axis.by.count; i++)
        key.cells[i] = cells[keys->axis.by.at[i]];
    return key;
}

/* `*at` is where the key is, or would be. */
static bool find(struct keys *keys, const struct key *key, size_t *at)
{
    size_t end = keys->count;

    for (*at = 0; *at < end;) {
        size_t middle = (*at + end) / 2;
        int order = by_cells(key, &keys->at[middle], keys);

        if (!order) {
            *at = middle;
            return true;
        }
        if (order < 0)
            end = middle;
        else
            *at = middle + 1;
    }
    return false;
}

/* When there is no more room, an axis by value keeps the lowest, and any other the first. */
static void collect(struct keys *keys, const struct cell *cells, double weight)
{
    struct key key = key_of(keys, cells);
    size_t at;

    if (!find(keys, &key, &at)) {
        if (keys->count == keys->room) {
            keys->has_others = true;
            if (!keys->axis.by_value || at == keys->count)
                return;
            keys->count--;
        }
        memmove(&keys->at[at + 1], &keys->at[at], (keys->count++ - at) * sizeof key);
        keys->at[at] = key;
    }
    keys->at[at].weight += weight;
}

/* Keeps the weightiest if there are too many, and numbers them without gaps. */
static void settle(struct keys *keys)
{
    for (size_t i = 0; keys->axis.by_value && i < keys->count; i++)
        keys->at[i].place = i;
    if (keys->count > keys->axis.most) {
        qsort(keys->at, keys->count, sizeof *keys->at, by_weight);
        keys->count = keys->axis.most;
        keys->has_others = true;
    }
    qsort(keys->at, keys->count, sizeof *keys->at, by_place);
    for (size_t i = 0; i < keys->count; i++)
        keys->at[i].place = i;
    qsort_r(keys->at, keys->count, sizeof *keys->at, by_cells, keys);
}

static size_t place_of(struct keys *keys, const struct cell *cells)
{
    struct key key = key_of(keys, cells);
    size_t at;

    return find(keys, &key, &at) ? keys->at[at].place : keys->count;
}

static struct value measured(const struct table *table, const struct measure *measure,
                             const struct cell *cells)
{
    if (measure->column == NO_COLUMN)
        return value_number(1);
    struct value value = value_of(&table->columns[measure->column], &cells[measure->column]);

    return measure->is_gross && value.kind == VALUE_NUMBER && value.minor < 0
               ? value_number(-value.minor)
               : value;
}

/* A tally, while it is made. */
struct count {
    const struct table *table;
    struct tally *tally;
    struct keys down, across;
    struct grid *grid;
};

static void count_free(struct count *count)
{
    free(count->down.at);
    free(count->across.at);
}

/* A row with no figure gets no place of its own called "(empty)". */
static bool is_void(const struct count *count, const struct cell *cells)
{
    const struct tally *tally = count->tally;

    for (size_t i = 0; i < tally->measure_count; i++)
        if (tally->measures[i].column == NO_COLUMN ||
            cells[tally->measures[i].column].kind != CELL_MISSING)
            return false;
    return (tally->down.by.count && cells[tally->down.by.at[0]].kind == CELL_MISSING) ||
           (tally->across.by.count && cells[tally->across.by.at[0]].kind == CELL_MISSING);
}

static void collect_keys(struct count *count)
{
    const struct table *table = count->table;

    for (size_t row = 0; row < table->row_count; row++) {
        const struct cell *cells = table_row(table, row);

        if (is_void(count, cells))
            continue;
        if (count->down.axis.by.count && !count->tally->keeps_rows)
            collect(&count->down, cells, 0);
        if (!count->across.axis.by.count)
            continue;
        struct value value = measured(table, count->tally->measures, cells);

        collect(&count->across, cells, (double)(value.minor < 0 ? -value.minor : value.minor));
    }
    settle(&count->down);
    settle(&count->across);
    if (count->tally->keeps_rows) {
        count->down.has_others = table->row_count > count->down.axis.most;
        count->down.count = count->down.has_others ? count->down.axis.most : table->row_count;
    }
}

static struct column measure_column(const struct table *table, const struct measure *measure,
                                    const char *label)
{
    return measure->column == NO_COLUMN ? column_of_counts(label)
                                        : column_of_sums(table->columns[measure->column], label);
}

static void name_columns(const struct count *count, struct texts *texts)
{
    const struct table *table = count->table;
    const struct tally *tally = count->tally;
    const struct keys *across = &count->across;
    struct column *columns = count->grid->columns, *figures = &columns[count->grid->lead_count];
    static const struct field no_field = {.name = ""};

    columns[0] = column_of_counts("Summary");
    columns[0].field = &no_field;
    for (size_t i = 0; i < tally->down.by.count; i++)
        columns[i] = table->columns[tally->down.by.at[i]];
    for (size_t i = 0; !across->axis.by.count && i < tally->measure_count; i++)
        figures[i] = measure_column(table, &tally->measures[i], tally->measures[i].label);
    if (!across->axis.by.count)
        return;
    for (const struct key *key = across->at; key < across->at + across->count; key++) {
        const struct column *by = &table->columns[across->axis.by.at[0]];
        struct value value = value_of(by, key->cells);

        figures[key->place] =
            measure_column(table, tally->measures, value_brief(by, &value, texts));
    }
    if (across->has_others)
        figures[across->count] = measure_column(table, tally->measures, LABEL_OTHERS);
    if (tally->has_totals)
        columns[count->grid->width - 1] =
            measure_column(table, tally->measures, table_total_label(table));
}

static void name_line(const struct count *count, struct line *line, const struct cell *cells)
{
    struct columns by = count->tally->down.by;

    for (size_t i = 0; i < by.count; i++) {
        line->values[i] = value_of(&count->table->columns[by.at[i]], &cells[by.at[i]]);
        if (line->values[i].kind == VALUE_EMPTY)
            line->values[i] = value_label("(empty)");
    }
}

/* True if a figure there had a row already. */
static bool add_to_line(const struct count *count, struct line *line, size_t first,
                        const struct cell *cells)
{
    const struct tally *tally = count->tally;
    struct value *figures = &line->values[count->grid->lead_count + first];
    bool is_merged = false;

    for (size_t i = 0; i < tally->measure_count; i++) {
        struct value value = measured(count->table, &tally->measures[i], cells);

        is_merged |= figures[i].kind != VALUE_EMPTY && tally->measures[i].column != NO_COLUMN;
        value_add(&figures[i], &value);
        if (tally->has_totals && tally->across.by.count)
            value_add(&line->values[count->grid->width - 1], &value);
    }
    return is_merged;
}

static void add_row(struct count *count, size_t row)
{
    const struct cell *cells = table_row(count->table, row);
    struct tally *tally = count->tally;
    struct grid *grid = count->grid;
    size_t across = tally->across.by.count ? place_of(&count->across, cells) : 0;
    size_t down = !tally->keeps_rows        ? place_of(&count->down, cells)
                  : row < count->down.count ? row
                                            : count->down.count;

    if (down < count->down.count)
        name_line(count, &grid->lines[down], cells);
    if (tally->down.by.count && add_to_line(count, &grid->lines[down], across, cells) &&
        down < count->down.count && !(count->across.has_others && across == count->across.count))
        tally->has_merged = true;
    if (tally->has_totals)
        add_to_line(count, &grid->lines[grid->line_count - 1], across, cells);
}

bool tally_make(const struct table *table, struct tally *tally, struct texts *texts,
                struct grid *out, struct error *err)
{
    AUTO(count_free)
    struct count count = {
        table,
        tally,
        {table, tally->down, calloc(AXIS_MAX_VALUES, sizeof(struct key)), .room = tally->down.most},
        {table, tally->across, calloc(AXIS_MAX_VALUES, sizeof(struct key)),
         .room = AXIS_MAX_VALUES},
        out};

    if (!count.down.at || !count.across.at)
        return fail_memory(err);
    collect_keys(&count);
    size_t leads = tally->down.by.count ? tally->down.by.count : 1;
    size_t figures = tally->across.by.count
                         ? count.across.count + count.across.has_others + tally->has_totals
                         : tally->measure_count;
    size_t lines = count.down.count + count.down.has_others + tally->has_totals;

    if (!grid_open(leads + figures, lines, texts->arena, out, err))
        return false;
    out->lead_count = leads;
    out->line_count = lines;
    name_columns(&count, texts);
    for (size_t row = 0; row < table->row_count; row++)
        if (!is_void(&count, table_row(table, row)))
            add_row(&count, row);
    if ((tally->has_others = count.down.has_others))
        out->lines[count.down.count].values[0] = value_label(LABEL_OTHERS);
    if (tally->has_totals) {
        out->lines[lines - 1].role = LINE_TOTAL;
        out->lines[lines - 1].values[0] = value_label(table_total_label(table));
    }
    return true;
}
