#include "renderer/grid.h"

bool grid_open(size_t width, size_t room, struct arena *arena, struct grid *out, struct error *err)
{
    struct value *values = arena_alloc(arena, width * room, sizeof *values);

    *out = (struct grid){.columns = arena_alloc(arena, width, sizeof *out->columns),
                         .width = width,
                         .lead_count = 1,
                         .lines = arena_alloc(arena, room, sizeof *out->lines)};
    if (!values || !out->columns || !out->lines)
        return fail_memory(err);
    for (size_t i = 0; i < room; i++)
        out->lines[i].values = &values[i * width];
    return true;
}

bool grid_of_rows(const struct table *table, struct arena *arena, struct grid *out,
                  struct error *err)
{
    struct columns shown = table->layout->view.columns;

    if (!grid_open(shown.count, 1, arena, out, err))
        return false;
    for (size_t i = 0; i < shown.count; i++)
        out->columns[i] = table->columns[shown.at[i]];
    out->table = table;
    out->line_count = table->row_count;
    return true;
}

struct line grid_line(const struct grid *grid, size_t index)
{
    if (!grid->table)
        return grid->lines[index];
    const struct cell *cells = table_row(grid->table, index);

    for (size_t i = 0; i < grid->width; i++)
        grid->lines->values[i] =
            value_of(&grid->columns[i], &cells[grid->table->layout->view.columns.at[i]]);
    return *grid->lines;
}

/* A view's grid, while it is made. Each list of values has one for each field. */
struct viewing {
    const struct table *table;
    const struct report_view *view;
    struct grid *grid;
    struct value *row, *group, *others, *total;
};

static void read_row(const struct viewing *viewing, size_t row)
{
    const struct cell *cells = table_row(viewing->table, row);

    for (size_t i = 0; i < viewing->table->schema->field_count; i++)
        viewing->row[i] = value_of(&viewing->table->columns[i], &cells[i]);
}

static void add_row_to(const struct viewing *viewing, struct value *sums)
{
    struct columns totals = viewing->view->totals, shares = viewing->view->shares;

    for (size_t i = 0; i < totals.count; i++)
        value_add(&sums[totals.at[i]], &viewing->row[totals.at[i]]);
    for (size_t i = 0; i < shares.count; i++)
        if (!columns_have(totals, shares.at[i]))
            value_add(&sums[shares.at[i]], &viewing->row[shares.at[i]]);
}

/* The label goes in the first column that has no sum. */
static void add_line(const struct viewing *viewing, enum line_role role, const char *label,
                     const struct value *values)
{
    const struct report_view *view = viewing->view;
    struct line *line = &viewing->grid->lines[viewing->grid->line_count++];
    struct value *next = line->values;

    line->role = role;
    for (size_t i = 0; i < view->columns.count; i++) {
        size_t column = view->columns.at[i];
        bool has_share = columns_have(view->shares, column);
        bool takes_label = label && !has_share && !columns_have(view->totals, column);

        *next++ = takes_label ? value_label(TAKE(label)) : values[column];
        if (has_share)
            *next++ = value_share(&values[column], &viewing->total[column]);
    }
}

static void name_columns(const struct viewing *viewing, struct texts *texts)
{
    const struct report_view *view = viewing->view;
    const char *whole =
        viewing->table->withheld == WITHHELD_NONE ? "Share" : "Share of those shown";
    struct column *next = viewing->grid->columns;

    for (size_t i = 0; i < view->columns.count; i++) {
        struct column column = viewing->table->columns[view->columns.at[i]];
        bool is_summed = columns_have(view->totals, view->columns.at[i]);

        *next++ = is_summed && !column.is_quantity && column.field->type == FIELD_INTEGER
                      ? column_of_sums(column, column.label)
                      : column;
        if (columns_have(view->shares, view->columns.at[i]))
            *next++ = column_of_shares(view->shares.count == 1
                                           ? whole
                                           : texts_format(texts, "%s: %s", whole, column.label));
    }
}

static void close_group(const struct viewing *viewing, size_t row, struct texts *texts)
{
    const struct table *table = viewing->table;
    size_t by = viewing->view->subtotal_by;

    if (by == NO_COLUMN || (row + 1 < table->row_count &&
                            cell_equal(&viewing->row[by].cell, &table_row(table, row + 1)[by])))
        return;
    add_line(viewing, LINE_SUBTOTAL,
             texts_format(texts,
                          table->withheld == WITHHELD_NONE ? "%s: total" : "%s: groups shown",
                          value_brief(&table->columns[by], &viewing->row[by], texts)),
             viewing->group);
    memset(viewing->group, 0, table->schema->field_count * sizeof *viewing->group);
}

bool grid_of_view(const struct table *table, const struct report_view *view, size_t shown,
                  struct texts *texts, struct grid *out, struct error *err)
{
    size_t fields = table->schema->field_count;
    size_t room = shown * (view->subtotal_by == NO_COLUMN ? 1 : 2) + 2;
    AUTO_FREE struct value *values = calloc(4 * fields, sizeof *values);

    if (!values)
        return fail_memory(err);
    struct viewing viewing = {
        table, view, out, values, &values[fields], &values[2 * fields], &values[3 * fields]};

    if (!grid_open(fields + view->shares.count, room, texts->arena, out, err))
        return false;
    name_columns(&viewing, texts);
    for (size_t row = 0; row < table->row_count && view->totals.count + view->shares.count; row++) {
        read_row(&viewing, row);
        add_row_to(&viewing, viewing.total);
        if (row >= shown)
            add_row_to(&viewing, viewing.others);
    }
    for (size_t row = 0; row < shown; row++) {
        read_row(&viewing, row);
        add_line(&viewing, LINE_ROW, NULL, viewing.row);
        add_row_to(&viewing, viewing.group);
        close_group(&viewing, row, texts);
    }
    if (view->totals.count && shown < table->row_count)
        add_line(&viewing, LINE_ROW, LABEL_OTHERS, viewing.others);
    if (view->totals.count && table->row_count)
        add_line(&viewing, LINE_TOTAL, table_total_label(table), viewing.total);
    return true;
}
