#include "renderer/table.h"

#include <math.h>
#include <stdio.h>

#include "common/wire/pack.h"

/* Rows stay encoded. Only the cell that a sort looks at first is kept at hand. */
struct table_row {
    struct cell lead;
    size_t offset; /* from the table's start */
    size_t rank;   /* before the current sort */
};

typedef int compare_fn(const struct field *field, const struct cell *a, const struct cell *b);

struct sorting {
    const struct table *table;
    size_t lead;
    compare_fn *compare;
    int direction;
    struct cell *other; /* room for a second row */
};

static const struct cell *decode(const struct table *table, size_t offset, struct cell *cells)
{
    struct rows rows = table->start;
    uint64_t line;

    rows.rest = slice_skip(rows.rest, offset);
    if (!rows_next(&rows, &line, cells))
        abort(); /* index_rows has read this very row */
    return cells;
}

const struct cell *table_row(const struct table *table, size_t row)
{
    return decode(table, table->rows[row].offset, table->cells);
}

static bool index_rows(struct table *table, struct slice bytes, struct arena *arena,
                       struct error *err)
{
    uint64_t line;

    if (!rows_open(bytes, table->schema->kinds, &table->start, err))
        return false;
    struct rows rows = table->start;

    table->rows = arena_alloc(arena, rows.count, sizeof *table->rows);
    table->cells = arena_alloc(arena, table->schema->field_count, sizeof *table->cells);
    if (!table->rows || !table->cells)
        return fail(err, "a table has too many rows to render within the limit workerMemory");
    for (size_t offset = 0; rows_next(&rows, &line, table->cells);
         offset = table->start.rest.len - rows.rest.len)
        table->rows[table->row_count++].offset = offset;
    return rows_finished(&rows, err);
}

static int compare_tables(const void *left, const void *right)
{
    const struct table *a = left, *b = right;

    if (a->layout != b->layout)
        return a->layout < b->layout ? -1 : 1;
    return slice_compare(a->name, b->name);
}

static bool may_withhold(const struct output *output)
{
    for (const struct rule *rule = output->rules; rule < output->rules + output->rule_count; rule++)
        if (rule->kind == RULE_TOTALS &&
            (rule->totals.minimum_size || rule->totals.dominance.column != NO_COLUMN))
            return true;
    return false;
}

/* A verdict that does not say leaves it unknown. */
static enum withheld withheld_from(const struct output *output, const json_t *withheld)
{
    const json_t *said = json_object_get(withheld, output->pattern);

    if (json_is_boolean(said))
        return json_is_true(said) ? WITHHELD_SOME : WITHHELD_NONE;
    return may_withhold(output) ? WITHHELD_UNKNOWN : WITHHELD_NONE;
}

static bool is_difference(const struct output *output, size_t column)
{
    for (const struct rule *rule = output->rules; rule < output->rules + output->rule_count; rule++)
        for (size_t i = 0; rule->kind == RULE_RECONCILE && i < rule->reconcile.compared_count; i++)
            if (rule->reconcile.compared[i].difference == column)
                return true;
    return false;
}

/* Opposite differences cancel in a sum, so a reconciliation's is given both ways. */
static bool list_totals(struct table *table, struct arena *arena, struct error *err)
{
    const struct report_table *layout = table->layout;

    table->charted = NO_COLUMN;
    if (!(table->totals = arena_alloc(arena, 2 * layout->view.totals.count, sizeof *table->totals)))
        return fail_memory(err);
    for (size_t i = 0; i < layout->view.totals.count; i++) {
        size_t column = layout->view.totals.at[i];
        bool is_netted = is_difference(layout->output, column);

        for (int gross = 0; gross <= is_netted; gross++) {
            struct total *total = &table->totals[table->total_count];

            *total = (struct total){.column = column, .is_gross = gross};
            snprintf(total->label, sizeof total->label, "%s%s", table->schema->fields[column].title,
                     gross       ? " (gross)"
                     : is_netted ? " (net)"
                                 : "");
            if (layout->chart && columns_have(layout->chart->y, column))
                table->charted = table->total_count;
            table->total_count++;
        }
    }
    return true;
}

bool tables_load(const struct policy *policy, struct slice pack, const json_t *withheld,
                 struct arena *arena, struct tables *out, struct error *err)
{
    struct pack_entry entry;
    size_t entries = 0;

    for (struct slice rest = pack; pack_next(&rest, &entry);)
        entries++;
    *out = (struct tables){arena_alloc(arena, entries, sizeof *out->at), 0};
    if (!out->at)
        return fail_memory(err);
    while (pack_next(&pack, &entry)) {
        const struct output *output = policy_output(policy, entry.name);
        const struct report_table *layout = report_table_of(&policy->report, output);

        if (!output || output->kind != OUTPUT_TABLE)
            return fail(err, "it was handed a table that the policy does not declare");
        if (!layout)
            continue;
        struct table *table = &out->at[out->count++];

        *table = (struct table){.layout = layout,
                                .schema = &output->schema,
                                .name = entry.name,
                                .withheld = withheld_from(output, withheld)};
        if (!list_totals(table, arena, err) || !index_rows(table, entry.bytes, arena, err))
            return false;
    }
    qsort(out->at, out->count, sizeof *out->at, compare_tables);
    return true;
}

/* A number with no scale is text. What is no number sorts before all that are. */
static double approximate(struct slice number)
{
    char text[400];
    double value = slice_to_text(number, text, sizeof text) ? strtod(text, NULL) : NAN;

    return isnan(value) ? -INFINITY : value;
}

int table_compare_values(const struct field *field, const struct cell *a, const struct cell *b)
{
    if (field->type == FIELD_NUMBER && a->kind == CELL_TEXT && b->kind == CELL_TEXT) {
        double left = approximate(a->text), right = approximate(b->text);

        if (left != right)
            return left < right ? -1 : 1;
    }
    return cell_compare(a, b);
}

static int compare_bytes(const struct field *field, const struct cell *a, const struct cell *b)
{
    if (a->kind != CELL_INTEGER || b->kind != CELL_INTEGER)
        return cell_compare(a, b);
    return strcmp(decimal_format(a->integer, field_scale(field)).text,
                  decimal_format(b->integer, field_scale(field)).text);
}

static int compare_leads(const struct sorting *sorting, const struct table_row *a,
                         const struct table_row *b)
{
    return sorting->compare(&sorting->table->schema->fields[sorting->lead], &a->lead, &b->lead);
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
    const struct cell *first = decode(sorting->table, a->offset, sorting->table->cells);
    const struct cell *second = decode(sorting->table, b->offset, sorting->other);

    for (size_t i = 1; !order && i < key.count + schema->field_count; i++) {
        size_t column = i < key.count ? key.at[i] : i - key.count;

        order = sorting->compare(&schema->fields[column], &first[column], &second[column]);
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

bool table_sort(struct table *table, enum row_order order, struct error *err)
{
    struct columns key = table->schema->primary_key;
    AUTO_FREE struct cell *other = calloc(table->schema->field_count, sizeof *other);

    if (!other)
        return fail_memory(err);
    sort(table, by_key,
         &(struct sorting){table, key.count ? key.at[0] : 0,
                           order == ORDER_BY_BYTES ? compare_bytes : table_compare_values, 1,
                           other});
    return true;
}

void table_sort_by(struct table *table, size_t column, bool descending)
{
    sort(table, by_lead,
         &(struct sorting){table, column, table_compare_values, descending ? -1 : 1, NULL});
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

json_t *table_texts(const struct table *table, size_t first, size_t count)
{
    AUTO_BUFFER struct buffer scratch = buffer_new(SPELL_MAX_BYTES);
    AUTO_JSON json_t *rows = json_array();
    struct columns shown = table->layout->view.columns;

    for (size_t row = first; row < table->row_count && row - first < count; row++) {
        const struct cell *cells = table_row(table, row);
        json_t *texts = json_array();

        if (json_array_append_new(rows, texts) < 0)
            return NULL;
        for (size_t i = 0; i < shown.count; i++)
            if (json_array_append_new(
                    texts, spell_json(table_field(table, i), &cells[shown.at[i]], &scratch)) < 0)
                return NULL;
    }
    return TAKE(rows);
}
