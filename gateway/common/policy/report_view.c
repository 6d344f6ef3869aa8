/* The three ways to show a table: its rows, a chart and a pivot. */
#include "common/base/lines.h"
#include "common/policy/report_parse.h"

enum { TITLE_MAX_CHARACTERS = 200, SORT_MAX_KEYS = 8, LIMIT_MAX_ROWS = 2000 };

bool report_title_parse(struct node node, const char **out, struct error *err)
{
    if (!node_text(node, out, err))
        return false;
    return !node.value || (**out && text_characters(slice_text(*out)) <= TITLE_MAX_CHARACTERS) ||
           node_fail(node, err, "a title must have 1 to %d characters", TITLE_MAX_CHARACTERS);
}

bool subject_column(struct subject subject, struct node node, size_t *out, struct error *err)
{
    return output_awaits_fields(subject.output) ||
           column_parse(node, &subject.output->schema, out, err);
}

bool subject_require_number(struct subject subject, struct node node, size_t column,
                            struct error *err)
{
    if (subject.output->made_by == MADE_BY_SQL || column == NO_COLUMN)
        return true;
    const struct field *field = &subject.output->schema.fields[column];

    return field->type == FIELD_INTEGER || field->type == FIELD_NUMBER ||
           node_fail(node, err, "\"%s\" cannot be summed or drawn: its type is %s, and no number",
                     field->name, field_type_names[field->type]);
}

static bool read_columns(struct subject subject, struct node node, struct columns *out,
                         struct error *err)
{
    if (json_is_array(node.value) && !json_array_size(node.value)) {
        out->count = 0;
        return true;
    }
    return output_awaits_fields(subject.output) ||
           columns_parse(node, &subject.output->schema, subject.arena, out, err);
}

static bool read_numbers(struct subject subject, struct node node, struct columns *out,
                         struct error *err)
{
    if (!read_columns(subject, node, out, err))
        return false;
    for (size_t i = 0; i < out->count; i++)
        if (!subject_require_number(subject, node, out->at[i], err))
            return false;
    return true;
}

/* The columns that the list leaves out follow it: a report hides nothing. */
static bool read_order(struct subject subject, struct node node, struct columns *out,
                       struct error *err)
{
    size_t width = subject.output->schema.field_count, count = 0;
    size_t *at = arena_alloc(subject.arena, width, sizeof *at);

    if (!at)
        return fail_memory(err);
    if (!read_columns(subject, node, out, err))
        return false;
    for (; count < out->count; count++)
        at[count] = out->at[count];
    for (size_t column = 0; column < width; column++)
        if (!columns_have(*out, column))
            at[count++] = column;
    *out = (struct columns){at, count};
    return true;
}

/* A column's name, after a minus sign for the largest first. */
static bool read_sort(struct subject subject, struct node node, struct report_view *view,
                      struct error *err)
{
    const struct schema *schema = &subject.output->schema;
    const char *const *names = NULL;

    if (!node_texts(node, subject.arena, &names, err))
        return false;
    if (!names || output_awaits_fields(subject.output))
        return true;
    struct sort_key *keys = arena_alloc(subject.arena, SORT_MAX_KEYS, sizeof *keys);

    if (!(view->sort = keys))
        return fail_memory(err);
    for (view->sort_count = 0; *names; names++) {
        bool descending = **names == '-';
        size_t column = schema_find(schema, *names + descending);

        if (view->sort_count == SORT_MAX_KEYS)
            return node_fail(node, err, "sort takes at most %d columns", SORT_MAX_KEYS);
        if (column == NO_COLUMN)
            return node_fail_unknown(node, "column", *names + descending, schema->names, err);
        keys[view->sort_count++] = (struct sort_key){column, descending};
    }
    return true;
}

bool view_parse(struct subject subject, struct node node, struct report_view *view,
                struct error *err)
{
    if (!report_title_parse(node_get(node, "title"), &view->title, err) ||
        !read_order(subject, node_get(node, "columns"), &view->columns, err) ||
        !read_sort(subject, node_get(node, "sort"), view, err) ||
        !read_numbers(subject, node_get(node, "totals"), &view->totals, err) ||
        !read_numbers(subject, node_get(node, "share"), &view->shares, err) ||
        !subject_column(subject, node_get(node, "subtotalBy"), &view->subtotal_by, err) ||
        !node_quantity(node_get(node, "limit"), UNIT_COUNT, 1, LIMIT_MAX_ROWS, &view->limit, err))
        return false;
    return view->subtotal_by == NO_COLUMN || view->totals.count ||
           node_fail(node_get(node, "subtotalBy"), err,
                     "subtotalBy needs totals: the columns to add up");
}

static bool check_chart(struct node node, const struct report_chart *chart, struct error *err)
{
    struct node series = node_get(node, "series");
    bool has_y = node_get(node, "y").value, has_value = node_get(node, "value").value;

    if (has_y && has_value)
        return node_fail(node, err, "y and value are the same key. Keep one");
    if (chart->type == CHART_SCATTER && !(node_get(node, "x").value && (has_y || has_value)))
        return node_fail(node, err, "a scatter chart needs x and y");
    if (chart->y.count > REPORT_MAX_SERIES)
        return node_fail(node, err, "y takes at most %d columns", REPORT_MAX_SERIES);
    return !series.value || (node_get(node, "x").value && chart->y.count <= 1) ||
           node_fail(series, err, "a chart with series has an x, and one column at most as its y");
}

bool chart_parse(struct subject subject, struct node node, struct report_chart *out,
                 struct error *err)
{
    struct node y = node_get(node, node_get(node, "value").value ? "value" : "y");
    unsigned type = CHART_BAR;

    *out = (struct report_chart){.x = NO_COLUMN, .series = NO_COLUMN};
    if (!node_mapping(node, NAMES("type", "title", "x", "y", "series", "value"), err) ||
        !node_choice(node_get(node, "type"), NAMES("bar", "stacked", "line", "scatter"), &type,
                     err))
        return false;
    out->type = type;
    return report_title_parse(node_get(node, "title"), &out->title, err) &&
           subject_column(subject, node_get(node, "x"), &out->x, err) &&
           read_numbers(subject, y, &out->y, err) &&
           subject_column(subject, node_get(node, "series"), &out->series, err) &&
           check_chart(node, out, err);
}

bool pivot_parse(struct subject subject, struct node node, struct report_pivot *out,
                 struct error *err)
{
    struct node rows = node_get(node, "rows"), across = node_get(node, "columns");
    struct node value = node_get(node, "value");

    *out = (struct report_pivot){.value = NO_COLUMN, .has_totals = true};
    if (!node_mapping(node, NAMES("title", "rows", "columns", "value", "totals"), err) ||
        !report_title_parse(node_get(node, "title"), &out->title, err) ||
        !node_bool(node_get(node, "totals"), &out->has_totals, err))
        return false;
    if (!node_require(rows, err) || !node_require(across, err) ||
        !read_columns(subject, rows, &out->rows, err) ||
        !subject_column(subject, across, &out->across, err) ||
        !subject_column(subject, value, &out->value, err) ||
        !subject_require_number(subject, value, out->value, err))
        return false;
    return output_awaits_fields(subject.output) ||
           (out->rows.count >= 1 && out->rows.count <= PIVOT_MAX_KEYS) ||
           node_fail(rows, err, "rows takes 1 to %d columns", PIVOT_MAX_KEYS);
}
