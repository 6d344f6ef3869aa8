/* The keys `title` and `report`, and the section that each table has there. */
#include "common/policy/report_parse.h"

#define TABLE_KEYS VIEW_KEYS, "summaryBy", "chart", "pivot", "display"

const char *const report_formats[] = {"html", "csv", "xlsx", "pdf", NULL};

static bool read_chart(struct subject subject, struct node node, struct report_table *table,
                       struct error *err)
{
    if (!node.value)
        return true;
    struct report_chart *chart = arena_alloc(subject.arena, 1, sizeof *chart);

    if (!(table->chart = chart))
        return fail_memory(err);
    if (!chart_parse(subject, node, chart, err))
        return false;
    if (node_get(node, "x").value || output_awaits_fields(subject.output))
        return true;
    if (table->summary_by == NO_COLUMN)
        return node_fail(node, err,
                         "this chart has no x, so it draws the summary. Add summaryBy, naming a "
                         "column, or give it an x");
    for (size_t i = 0; i < chart->y.count; i++)
        if (!columns_have(table->view.totals, chart->y.at[i]))
            return node_fail(node, err, "a chart of the summary draws totals. Add \"%s\" to totals",
                             subject.output->schema.names[chart->y.at[i]]);
    return true;
}

static bool read_pivot(struct subject subject, struct node node, struct report_table *table,
                       struct error *err)
{
    if (!node.value)
        return true;
    struct report_pivot *pivot = arena_alloc(subject.arena, 1, sizeof *pivot);

    table->pivot = pivot;
    return pivot ? pivot_parse(subject, node, pivot, err) : fail_memory(err);
}

static bool read_table(struct node root, struct node node, struct arena *arena,
                       struct report_table *table, struct error *err)
{
    struct subject subject = {table->output, arena};
    struct node fields = node_get(schema_node(output_definition(root, table->output)), "fields");

    table->summary_by = NO_COLUMN;
    table->view = (struct report_view){.title = table->output->title, .subtotal_by = NO_COLUMN};
    return view_parse(subject, node, &table->view, err) &&
           subject_column(subject, node_get(node, "summaryBy"), &table->summary_by, err) &&
           displays_parse(subject, node_get(node, "display"), fields, &table->displays, err) &&
           read_chart(subject, node_get(node, "chart"), table, err) &&
           read_pivot(subject, node_get(node, "pivot"), table, err);
}

/* The keys of a table stand under `tables`, or beside the title where there is only one. */
static bool check_layout(struct node report, const char *const *names, size_t count,
                         struct error *err)
{
    struct node tables = node_get(report, "tables");

    if (!node_mapping(report, NAMES(TABLE_KEYS, "tables"), err) ||
        !node_mapping(tables, names, err))
        return false;
    for (const char *const *key = NAMES(TABLE_KEYS) + 1; *key; key++)
        if (node_get(report, *key).value && (tables.value || count != 1))
            return node_fail(node_get(report, *key), err, "%s",
                             count ? "say which table this is for: put it under tables, and "
                                     "the name of its output"
                                   : "this policy renders no table, so a report has only a title");
    return true;
}

static bool read_title(struct node root, const char **out, struct error *err)
{
    struct node outer = node_get(root, "title");
    struct node inner = node_get(node_get(root, "report"), "title");

    if (outer.value && inner.value)
        return node_fail(inner, err, "the report has a title already, at the top. Keep one");
    return report_title_parse(outer.value ? outer : inner, out, err);
}

static bool read_tables(struct node root, struct report_table *tables, size_t count,
                        struct arena *arena, struct error *err)
{
    struct node report = node_get(root, "report"), sections = node_get(report, "tables");

    for (struct report_table *table = tables; table < tables + count; table++) {
        struct node section = node_get(sections, report_name(table->output));

        if (!node_mapping(section, NAMES(TABLE_KEYS), err) ||
            !read_table(root, sections.value ? section : report, arena, table, err))
            return false;
        if (!sections.value)
            table->view.title = table->output->title; /* the other was the report's */
    }
    return true;
}

bool report_parse(struct node root, const struct output *outputs, size_t output_count,
                  struct arena *arena, struct report *out, struct error *err)
{
    struct report_table *tables = arena_alloc(arena, output_count, sizeof *tables);
    const char **names = arena_alloc(arena, output_count + 1, sizeof *names);
    const char *name = json_get_text(root.value, "name");

    if (!tables || !names)
        return fail_memory(err);
    *out = (struct report){.title = name ? name : "Report", .tables = tables};
    for (size_t i = 0; i < output_count; i++) {
        const struct output *output = &outputs[i];

        if (output->kind != OUTPUT_TABLE || output->original)
            continue;
        names[out->table_count] = report_name(output);
        tables[out->table_count++].output = output;
    }
    return check_layout(node_get(root, "report"), names, out->table_count, err) &&
           read_title(root, &out->title, err) &&
           read_tables(root, tables, out->table_count, arena, err) &&
           report_text_parse(node_get(root, "text"), arena, out, err);
}

const struct report_table *report_table_of(const struct report *report, const struct output *output)
{
    for (size_t i = 0; i < report->table_count; i++)
        if (report->tables[i].output == output)
            return &report->tables[i];
    return NULL;
}
