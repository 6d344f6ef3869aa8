#include "renderer/table.h"

#include "common/wire/pack.h"

/* What is worth printing. A byte costs 1, but more in a long cell and as a line break. */
enum { PRINTED_ROWS = 5000, PRINTED_COST = 2000000 };
enum { LINE_COST = 50, LONG_CELL = 200, LONG_COST = 10 };

/* Rows stay encoded. Only the cell that a sort looks at first is kept at hand. */
struct table_row {
    struct cell lead;
    size_t offset; /* from the table's start */
    size_t rank;   /* before the current sort */
};

typedef int compare_fn(const struct column *column, const struct cell *a, const struct cell *b);

struct sorting {
    const struct table *table;
    size_t lead;
    compare_fn *compare;
    int direction;
};

/* Gives the bytes that it read. */
static struct slice decode(const struct table *table, size_t offset, struct cell *cells)
{
    struct rows rows = table->start;
    struct slice bytes = rows.rest = slice_skip(rows.rest, offset);
    uint64_t line;

    if (!rows_next(&rows, &line, cells))
        abort(); /* index_rows has read this very row */
    return slice_head(bytes, bytes.len - rows.rest.len);
}

const struct cell *table_row(const struct table *table, size_t row)
{
    decode(table, table->rows[row].offset, table->cells);
    return table->cells;
}

struct slice table_row_bytes(const struct table *table, size_t row)
{
    return decode(table, table->rows[row].offset, table->cells);
}

/* Reads the rows from `start`. `surveyed` is NULL, or the surveys of a table that they are part of.
 */
static bool index_rows(struct table *table, const json_t *surveyed, struct texts *texts,
                       struct error *err)
{
    const struct schema *schema = table->schema;
    struct rows rows = table->start;
    uint64_t line;

    table->rows = arena_alloc(texts->arena, rows.count, sizeof *table->rows);
    table->cells = arena_alloc(texts->arena, 2 * schema->field_count, sizeof *table->cells);
    table->columns = arena_alloc(texts->arena, schema->field_count, sizeof *table->columns);
    table->surveys = arena_alloc(texts->arena, schema->field_count, sizeof *table->surveys);
    if (!table->rows || !table->cells || !table->columns || !table->surveys)
        return fail_memory(err);
    for (size_t offset = 0; rows_next(&rows, &line, table->cells);
         offset = table->start.rest.len - rows.rest.len) {
        table->rows[table->row_count++].offset = offset;
        for (size_t i = 0; i < schema->field_count; i++)
            survey_add(&table->surveys[i], &schema->fields[i], &table->cells[i]);
    }
    for (size_t i = 0; i < schema->field_count; i++) {
        if (surveyed && !survey_from_json(json_array_get(surveyed, i), &table->surveys[i]))
            return fail(err, "a table's shape is malformed");
        table->columns[i] = column_make(table->layout, i, &table->surveys[i], texts);
    }
    return rows_finished(&rows, err);
}

json_t *table_shape(const struct table *table)
{
    json_t *surveys = json_array();

    for (size_t i = 0; i < table->schema->field_count; i++)
        if (json_array_append_new(surveys, survey_to_json(&table->surveys[i])) < 0)
            json_release(&surveys);
    return json_pack("{ss so}", "output", table->layout->output->pattern, "surveys", surveys);
}

bool table_of_shape(const struct policy *policy, const json_t *shape, struct rows rows,
                    struct texts *texts, struct table *out, struct error *err)
{
    const json_t *surveys = json_object_get(shape, "surveys");

    for (size_t i = 0; surveys && i < policy->output_count; i++) {
        const struct output *output = &policy->outputs[i];

        *out = (struct table){report_table_of(&policy->report, output), &output->schema,
                              .start = rows};
        out->start.kinds = output->schema.kinds;
        if (out->layout && json_text_is(json_object_get(shape, "output"), output->pattern))
            return index_rows(out, surveys, texts, err);
    }
    return fail(err, "a table's shape is malformed");
}

static int compare_tables(const void *left, const void *right)
{
    const struct table *a = left, *b = right;

    if (a->layout != b->layout)
        return a->layout < b->layout ? -1 : 1;
    return slice_compare(a->name, b->name);
}

static bool suppresses(const struct totals_rule *totals)
{
    return totals->minimum_size || totals->dominance.column != NO_COLUMN;
}

static bool may_withhold(const struct output *output)
{
    for (const struct rule *rule = output->rules; rule < output->rules + output->rule_count; rule++)
        if (rule->kind == RULE_TOTALS && suppresses(&rule->totals))
            return true;
    return output->totals && suppresses(output->totals);
}

/* A verdict that does not say leaves it unknown. */
static enum withheld withheld_from(const struct output *output, const json_t *withheld)
{
    const json_t *said = json_object_get(withheld, output->pattern);

    if (json_is_boolean(said))
        return json_is_true(said) ? WITHHELD_SOME : WITHHELD_NONE;
    return may_withhold(output) ? WITHHELD_UNKNOWN : WITHHELD_NONE;
}

static const char *title_of(const struct table *table, struct texts *texts)
{
    const struct output *output = table->layout->output;
    const char *title = table->layout->view.title;
    AUTO_BUFFER struct buffer scratch = buffer_new(SPELL_MAX_BYTES);

    if (!title)
        return texts_keep(texts, output->name ? spell_name(slice_text(output->name), &scratch)
                                              : table->name);
    if (slice_is(table->name, output->pattern))
        return texts_keep(texts, slice_text(title));
    return texts_format(texts, "%s: %s", title, texts_keep(texts, table->name));
}

/* What is worked out from a table lacks the groups that it lacks. */
static void spread_withheld(struct tables tables)
{
    for (struct table *table = tables.at; table < tables.at + tables.count; table++)
        for (const struct table *above = tables.at; above < table; above++)
            if (above->withheld < table->withheld &&
                output_may_read(table->layout->output, above->layout->output))
                table->withheld = above->withheld;
}

bool tables_load(const struct policy *policy, struct slice pack, const json_t *withheld,
                 struct texts *texts, struct tables *out, struct error *err)
{
    struct pack_entry entry;
    size_t entries = 0;

    for (struct slice rest = pack; pack_next(&rest, &entry);)
        entries++;
    *out = (struct tables){arena_alloc(texts->arena, entries, sizeof *out->at), 0, pack};
    if (!out->at)
        return fail_memory(err);
    while (pack_next(&pack, &entry)) {
        const struct output *output = policy_output(policy, entry.name);
        const struct report_table *layout = report_table_of(&policy->report, output);

        if (!output || (output->kind != OUTPUT_TABLE && !output->included))
            return fail(err, "it was handed a table that the policy does not declare");
        if (!layout)
            continue;
        struct table *table = &out->at[out->count++];

        *table = (struct table){.layout = layout,
                                .schema = &output->schema,
                                .name = entry.name,
                                .withheld = withheld_from(output, withheld)};
        table->title = title_of(table, texts);
        if (!rows_open(entry.bytes, table->schema->kinds, &table->start, err) ||
            !index_rows(table, NULL, texts, err))
            return false;
    }
    qsort(out->at, out->count, sizeof *out->at, compare_tables);
    spread_withheld(*out);
    return true;
}

static int compare_bytes(const struct column *column, const struct cell *a, const struct cell *b)
{
    if (a->kind != CELL_INTEGER || b->kind != CELL_INTEGER)
        return cell_compare(a, b);
    return strcmp(decimal_format(a->integer, field_scale(column->field)).text,
                  decimal_format(b->integer, field_scale(column->field)).text);
}

static int compare_leads(const struct sorting *sorting, const struct table_row *a,
                         const struct table_row *b)
{
    return sorting->compare(&sorting->table->columns[sorting->lead], &a->lead, &b->lead);
}

static int by_key(const void *left, const void *right, void *context)
{
    const struct table_row *a = left, *b = right;
    const struct sorting *sorting = context;
    const struct schema *schema = sorting->table->schema;
    struct columns key = schema->primary_key;
    int order = compare_leads(sorting, a, b);

    if (order)
        return order;
    struct cell *first = sorting->table->cells, *second = first + schema->field_count;

    decode(sorting->table, a->offset, first);
    decode(sorting->table, b->offset, second);
    for (size_t i = 1; !order && i < key.count + schema->field_count; i++) {
        size_t column = i < key.count ? key.at[i] : i - key.count;

        order = sorting->compare(&sorting->table->columns[column], &first[column], &second[column]);
    }
    return order;
}

static int by_lead(const void *left, const void *right, void *context)
{
    const struct table_row *a = left, *b = right;
    const struct sorting *sorting = context;
    int order =
        sorting->direction > 0 ? compare_leads(sorting, a, b) : compare_leads(sorting, b, a);

    return order ? order : (a->rank > b->rank) - (a->rank < b->rank);
}

static void sort(struct table *table, int (*compare)(const void *, const void *, void *),
                 struct sorting *sorting)
{
    for (size_t row = 0; row < table->row_count; row++) {
        table->rows[row].lead = table_row(table, row)[sorting->lead];
        table->rows[row].rank = row;
    }
    qsort_r(table->rows, table->row_count, sizeof *table->rows, compare, sorting);
}

void table_sort_by(struct table *table, struct sort_key key)
{
    sort(table, by_lead,
         &(struct sorting){table, key.column, column_compare, key.descending ? -1 : 1});
}

void table_sort_by_size(struct table *table, struct sort_key key)
{
    sort(table, by_lead,
         &(struct sorting){table, key.column, column_compare_sizes, key.descending ? -1 : 1});
}

bool table_find_column(const struct table *table, const char *name, size_t *out, struct error *err)
{
    int position = name ? names_find(table->schema->names, name) : -1;

    *out = (size_t)position;
    return position >= 0 || fail_as(err, ERROR_INVALID, "the table has no such column");
}

static void sort_as_viewed(struct table *table, const struct report_view *view)
{
    for (size_t i = view->sort_count; i--;)
        table_sort_by(table, view->sort[i]);
    table->has_stated_order |= view->sort_count > 0;
}

void table_arrange(struct table *table, enum row_order order)
{
    const struct report_view *view = &table->layout->view;
    struct columns key = table->schema->primary_key;
    bool by_bytes = order == ORDER_BY_BYTES && !view->sort_count;

    table->has_stated_order = output_is_computed(table->layout->output);
    if (!table->has_stated_order)
        sort(table, by_key,
             &(struct sorting){table, key.count ? key.at[0] : 0,
                               by_bytes ? compare_bytes : column_compare, 1});
    sort_as_viewed(table, view);
}

static bool copy_rows(struct table *table, struct arena *arena, struct error *err)
{
    struct table_row *rows = arena_alloc(arena, table->row_count, sizeof *rows);

    if (!rows)
        return fail_memory(err);
    table->rows = memcpy(rows, table->rows, table->row_count * sizeof *rows);
    return true;
}

static size_t count_runs(const struct table *table, size_t column)
{
    struct cell last = {0};
    size_t runs = 0;

    for (size_t row = 0; row < table->row_count; row++) {
        const struct cell *cell = &table_row(table, row)[column];

        runs += !row || !cell_equal(cell, &last);
        last = *cell;
    }
    return runs;
}

bool table_as_viewed(const struct table *table, const struct report_view *view, struct arena *arena,
                     struct table *out, struct error *err)
{
    *out = *table;
    if (view->sort != table->layout->view.sort) {
        if (!copy_rows(out, arena, err))
            return false;
        sort_as_viewed(out, view);
    }
    if (view->subtotal_by == NO_COLUMN)
        return true;
    struct table grouped = *out;

    if (!copy_rows(&grouped, arena, err))
        return false;
    table_sort_by(&grouped, (struct sort_key){view->subtotal_by, false});
    /* Groups that stand together already keep their stated order. */
    if (table->columns[view->subtotal_by].display->is_ordered ||
        count_runs(&grouped, view->subtotal_by) < count_runs(out, view->subtotal_by))
        *out = grouped;
    return true;
}

void table_filter(struct table *table, bool (*keep)(const struct cell *cells, void *context),
                  void *context)
{
    size_t kept = 0;

    for (size_t row = 0; row < table->row_count; row++)
        if (keep(table_row(table, row), context))
            table->rows[kept++] = table->rows[row];
    table->row_count = kept;
}

static size_t row_cost(const struct table *table, size_t row)
{
    const struct cell *cells = table_row(table, row);
    size_t cost = 0;

    for (size_t i = 0; i < table->schema->field_count; i++)
        for (size_t at = 0; at < cells[i].text.len; at++)
            cost += cells[i].text.ptr[at] < ' ' ? LINE_COST : at < LONG_CELL ? 1 : LONG_COST;
    return cost;
}

size_t table_printable_rows(const struct table *table, size_t sharers)
{
    size_t by_cells = PRINTED_CELLS / table->schema->field_count;
    size_t most = (by_cells < PRINTED_ROWS ? by_cells : PRINTED_ROWS) / sharers;
    size_t rows = 0, cost = 0;

    while (rows < table->row_count && rows < most &&
           (cost += row_cost(table, rows)) <= PRINTED_COST / sharers)
        rows++;
    return rows;
}
