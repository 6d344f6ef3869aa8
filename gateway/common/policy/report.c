#include "common/policy/report.h"

#include "common/policy/parse.h"

#define TABLE_KEYS "title", "columns", "totals", "summaryBy", "chart"

enum { TITLE_MAX_BYTES = 200 };

const char *const report_formats[] = {"html", "csv", "xlsx", "pdf", NULL};

/* One table's section, while it is read. */
struct reading {
    const struct schema *schema;
    struct arena *arena;
};

static bool read_title(struct node node, const char **out, struct error *err)
{
    if (!node_text(node, out, err))
        return false;
    return !node.value || (**out && strlen(*out) <= TITLE_MAX_BYTES) ||
           node_fail(node, err, "a title must have 1 to %d bytes", TITLE_MAX_BYTES);
}

/* With `complete`, the columns that the list leaves out follow it: a report hides nothing. */
static bool read_columns(const struct reading *reading, struct node list, bool complete,
                         struct columns *out, struct error *err)
{
    size_t *at = arena_alloc(reading->arena, reading->schema->field_count, sizeof *at);
    size_t count, column = 0;

    if (!at)
        return fail_memory(err);
    if (!node_list(list, &count, err))
        return false;
    *out = (struct columns){at, 0};
    for (size_t i = 0; i < count; i++) {
        if (!column_parse(node_at(list, i), reading->schema, &column, err))
            return false;
        if (columns_have(*out, column))
            return node_fail(node_at(list, i), err, "%s lists \"%s\" twice", list.key,
                             reading->schema->names[column]);
        at[out->count++] = column;
    }
    for (column = 0; complete && column < reading->schema->field_count; column++)
        if (!columns_have((struct columns){at, count}, column))
            at[out->count++] = column;
    return true;
}

static bool is_difference(const struct output *output, size_t column)
{
    for (const struct rule *rule = output->rules; rule < output->rules + output->rule_count; rule++)
        for (size_t i = 0; rule->kind == RULE_RECONCILE && i < rule->reconcile.compared_count; i++)
            if (rule->reconcile.compared[i].difference == column)
                return true;
    return false;
}

static const char *qualified(const char *title, const char *word, struct arena *arena)
{
    AUTO_BUFFER struct buffer label = buffer_new(4 * MIB);

    buffer_printf(&label, "%s (%s)", title, word);
    return label.failed ? NULL : arena_copy(arena, buffer_slice(&label));
}

/* Opposite differences cancel in a sum, so a reconciliation's is given both ways. */
static bool read_totals(const struct reading *reading, struct node list, struct report_table *table,
                        struct error *err)
{
    struct columns listed;

    if (!read_columns(reading, list, false, &listed, err))
        return false;
    struct report_total *totals = arena_alloc(reading->arena, 2 * listed.count, sizeof *totals);

    if (!(table->totals = totals))
        return fail_memory(err);
    for (size_t i = 0; i < listed.count; i++) {
        const struct field *field = &reading->schema->fields[listed.at[i]];

        if (!field_is_amount(field))
            return node_fail(node_at(list, i), err,
                             "\"%s\" cannot be summed exactly. A total needs an integer, or a "
                             "number with a scale",
                             field->name);
        if (!is_difference(table->output, listed.at[i])) {
            totals[table->total_count++] = (struct report_total){listed.at[i], field->title, false};
            continue;
        }
        const char *net = qualified(field->title, "net", reading->arena);
        const char *gross = qualified(field->title, "gross", reading->arena);

        if (!net || !gross)
            return fail_memory(err);
        totals[table->total_count++] = (struct report_total){listed.at[i], net, false};
        totals[table->total_count++] = (struct report_total){listed.at[i], gross, true};
    }
    return true;
}

static bool read_chart(const struct reading *reading, struct node node, struct report_table *table,
                       struct error *err)
{
    struct report_chart *chart = &table->chart;
    struct node value = node_get(node, "value");
    size_t column = NO_COLUMN;
    unsigned type = 0;

    *chart = (struct report_chart){.shown = node.value != NULL, .value = NO_COLUMN};
    if (!node_mapping(node, NAMES("type", "title", "value"), err) ||
        !node_choice(node_get(node, "type"), NAMES("bar"), &type, err) ||
        !read_title(node_get(node, "title"), &chart->title, err) ||
        !column_parse(value, reading->schema, &column, err))
        return false;
    if (chart->shown && table->summary_by == NO_COLUMN)
        return node_fail(node, err, "a chart draws the summary. Add summaryBy, naming a column");
    for (size_t i = 0; i < table->total_count; i++)
        if (table->totals[i].column == column)
            chart->value = i;
    return !value.value || chart->value != NO_COLUMN ||
           node_fail(value, err, "a chart draws a total. Add \"%s\" to totals",
                     reading->schema->names[column]);
}

static bool read_table(struct node node, struct arena *arena, struct report_table *table,
                       struct error *err)
{
    struct reading reading = {&table->output->schema, arena};

    table->summary_by = NO_COLUMN;
    return read_columns(&reading, node_get(node, "columns"), true, &table->columns, err) &&
           read_totals(&reading, node_get(node, "totals"), table, err) &&
           column_parse(node_get(node, "summaryBy"), reading.schema, &table->summary_by, err) &&
           read_chart(&reading, node_get(node, "chart"), table, err);
}

/* The keys of a table stand under `tables`, or beside the title where there is only one. */
static bool check_layout(struct node report, const char *const *patterns, size_t count,
                         struct error *err)
{
    struct node tables = node_get(report, "tables");

    if (!node_mapping(report, NAMES(TABLE_KEYS, "tables"), err) ||
        !node_mapping(tables, patterns, err))
        return false;
    for (const char *const *key = NAMES(TABLE_KEYS) + 1; *key; key++)
        if (node_get(report, *key).value && (tables.value || count != 1))
            return node_fail(node_get(report, *key), err, "%s",
                             count ? "say which table this is for: put it under tables, and "
                                     "the name of its output"
                                   : "this policy renders no table, so a report has only a title");
    return true;
}

bool report_parse(struct node root, const struct output *outputs, size_t output_count,
                  struct arena *arena, struct report *out, struct error *err)
{
    struct node report = node_get(root, "report"), sections = node_get(report, "tables");
    struct report_table *tables = arena_alloc(arena, output_count, sizeof *tables);
    const char **patterns = arena_alloc(arena, output_count + 1, sizeof *patterns);
    const char *name = json_get_text(root.value, "name");

    if (!tables || !patterns)
        return fail_memory(err);
    *out = (struct report){name ? name : "Report", tables, 0};
    for (const struct output *output = outputs; output < outputs + output_count; output++) {
        if (output->kind != OUTPUT_TABLE || output->original)
            continue;
        patterns[out->table_count] = output->pattern;
        tables[out->table_count++].output = output;
    }
    if (!check_layout(report, patterns, out->table_count, err) ||
        !read_title(node_get(report, "title"), &out->title, err))
        return false;
    for (size_t i = 0; i < out->table_count; i++) {
        struct node section = node_get(sections, patterns[i]);

        if (!node_mapping(section, NAMES(TABLE_KEYS), err) ||
            !read_title(node_get(section, "title"), &tables[i].title, err) ||
            !read_table(sections.value ? section : report, arena, &tables[i], err))
            return false;
    }
    return true;
}

const struct report_table *report_table_of(const struct report *report, const struct output *output)
{
    for (size_t i = 0; i < report->table_count; i++)
        if (report->tables[i].output == output)
            return &report->tables[i];
    return NULL;
}
