/* Damage to a table: to its rows, and to each of its columns. */
#include "cli/policy_tools/grid.h"

enum { SAMPLED_ROWS = 3 };

struct table {
    struct bench *bench;
    const char *file;
    struct grid *grid;
    struct error *err;
};

static bool try_grid(const struct table *table, const struct grid *grid, const char *column,
                     const char *what, const char *extra)
{
    AUTO_BUFFER struct buffer csv = buffer_new(SIZE_MAX / 2);

    grid_write(grid, extra, &csv);
    struct slice bytes = buffer_slice(&csv);

    if (!buffer_ok(&csv, table->err))
        return false;
    return what ? bench_try(table->bench, (struct damage){table->file, column, what}, &bytes,
                            table->err)
                : bench_control(table->bench, table->file, bytes, table->err);
}

/* The first, a middle and the last row. False past the end. */
static bool sample_row(const struct grid *grid, size_t nth, size_t *row)
{
    *row = grid->count <= SAMPLED_ROWS ? nth : nth * (grid->count - 1) / (SAMPLED_ROWS - 1);
    return nth < SAMPLED_ROWS && nth < grid->count;
}

static bool try_cell(const struct table *table, size_t row, size_t column, const char *what,
                     struct slice text)
{
    struct slice *cell = &table->grid->rows[row][column], before = *cell;

    if (slice_equal(before, text))
        return true;
    *cell = text;
    bool is_tried = try_grid(table, table->grid, table->grid->schema->names[column], what, NULL);

    *cell = before;
    return is_tried;
}

/* A value that the column could hold, and that is not `unlike`. */
static struct slice another_value(const struct grid *grid, size_t column, struct slice unlike)
{
    static const char *const examples[FIELD_ANY + 1] = {[FIELD_DATE] = "2001-02-03",
                                                        [FIELD_TIME] = "04:05:06",
                                                        [FIELD_YEAR] = "2001",
                                                        [FIELD_DATETIME] = "2001-02-03T04:05:06Z",
                                                        [FIELD_YEARMONTH] = "2001-02"};
    const struct field *field = &grid->schema->fields[column];

    for (const char *const *choice = field->constraints.choices; choice && *choice; choice++)
        if (!slice_is(unlike, *choice))
            return slice_text(*choice);
    for (size_t row = 0; row < grid->count; row++)
        if (grid->rows[row][column].len && !slice_equal(grid->rows[row][column], unlike))
            return grid->rows[row][column];
    return slice_text(examples[field->type] ? examples[field->type] : "1");
}

static bool damage_cell(const struct table *table, size_t row, size_t column)
{
    struct slice text = table->grid->rows[row][column];
    struct slice other = another_value(table->grid, column, text);

    if (!text.len)
        return try_cell(table, row, column, "fill an empty cell", other);
    for (const struct alteration *alteration = alterations; alteration->what; alteration++) {
        AUTO_BUFFER struct buffer altered = buffer_new(GIB);

        alteration->apply(text, &altered);
        if (altered.len && !try_cell(table, row, column, alteration->what, buffer_slice(&altered)))
            return false;
    }
    return try_cell(table, row, column, "empty a cell", SLICE("")) &&
           try_cell(table, row, column, "use another valid value", other);
}

/* This keeps the column's sum, and its set of values. */
static bool swap_cells(const struct table *table, size_t column)
{
    struct slice **rows = table->grid->rows;

    for (size_t row = 1; row < table->grid->count; row++) {
        struct slice first = rows[0][column];

        if (slice_equal(first, rows[row][column]))
            continue;
        rows[0][column] = rows[row][column];
        bool is_tried = try_cell(table, row, column, "swap the values of two rows", first);

        rows[0][column] = first;
        return is_tried;
    }
    return true;
}

static bool smuggle(const struct table *table, size_t column)
{
    const struct bench *bench = table->bench;
    enum field_type type = table->grid->schema->fields[column].type;

    if (!table->grid->count || (type != FIELD_STRING && type != FIELD_ANY))
        return true;
    for (const struct leak *leak = bench->leaks; leak < bench->leaks + bench->leak_count; leak++) {
        AUTO_BUFFER struct buffer longer = buffer_new(GIB);

        buffer_printf(&longer, "%.*s %s", SLICE_ARGS(table->grid->rows[0][column]), leak->text);
        if (!try_cell(table, 0, column, leak->damage, slice_text(leak->text)) ||
            !try_cell(table, 0, column, leak->damage, buffer_slice(&longer)))
            return false;
    }
    return true;
}

static bool damage_column(const struct table *table, size_t column)
{
    for (size_t nth = 0, row; sample_row(table->grid, nth, &row); nth++)
        if (!damage_cell(table, row, column))
            return false;
    return swap_cells(table, column) && smuggle(table, column);
}

static bool try_adding(const struct table *table, struct slice *row, const char *what)
{
    struct grid longer = *table->grid;

    longer.rows[longer.count++] = row;
    return try_grid(table, &longer, NULL, what, NULL);
}

/* A copy of the last row, with one column of its key changed at a time. */
static bool invent_rows(const struct table *table)
{
    static const size_t first_column = 0;
    const struct grid *grid = table->grid;
    struct columns key = grid->schema->primary_key;
    AUTO_FREE struct slice *row = calloc(grid->schema->field_count, sizeof *row);

    if (!row)
        return fail_memory(table->err);
    if (!key.count)
        key = (struct columns){&first_column, 1};
    for (size_t i = 0; i < key.count; i++) {
        AUTO_BUFFER struct buffer altered = buffer_new(GIB);
        size_t column = key.at[i];

        for (size_t j = 0; j < grid->schema->field_count; j++)
            row[j] =
                grid->count ? grid->rows[grid->count - 1][j] : another_value(grid, j, SLICE(""));
        alterations[0].apply(row[column], &altered);
        struct slice keys[] = {another_value(grid, column, row[column]), buffer_slice(&altered)};

        for (size_t j = 0; j < COUNT(keys) + table->bench->leak_count; j++) {
            row[column] =
                j < COUNT(keys) ? keys[j] : slice_text(table->bench->leaks[j - COUNT(keys)].text);
            if (!try_adding(table, row, "add an invented row"))
                return false;
        }
    }
    return true;
}

static void swap_rows(struct grid *grid, size_t a, size_t b)
{
    struct slice *row = grid->rows[a];

    grid->rows[a] = grid->rows[b];
    grid->rows[b] = row;
}

/* With `row` moved to the end, and the last `dropped` rows left out. */
static bool try_moving(const struct table *table, size_t row, size_t dropped, const char *what)
{
    struct grid shorter = *table->grid;

    shorter.count -= dropped;
    for (size_t i = row + 1; i < table->grid->count; i++)
        swap_rows(table->grid, i - 1, i);
    bool is_tried = try_grid(table, &shorter, NULL, what, NULL);

    for (size_t i = table->grid->count - 1; i > row; i--)
        swap_rows(table->grid, i - 1, i);
    return is_tried;
}

static bool damage_rows(const struct table *table)
{
    size_t count = table->grid->count;

    for (size_t nth = 0, row; sample_row(table->grid, nth, &row); nth++)
        if (!try_moving(table, row, 1, "drop a row") ||
            !try_adding(table, table->grid->rows[row], "repeat a row"))
            return false;
    return invent_rows(table) && (count < 2 || (try_moving(table, 0, count, "drop every row") &&
                                                try_moving(table, 0, 0, "reorder the rows")));
}

bool mutate_table(struct bench *bench, const struct output *output, const char *file,
                  struct error *err)
{
    AUTO_GRID struct grid grid = {0};
    struct table table = {bench, file, &grid, err};

    if (!grid_read(bench, output, file, &grid, err) || !try_grid(&table, &grid, NULL, NULL, NULL) ||
        !damage_rows(&table) || !try_grid(&table, &grid, NULL, "add a column", "uninvited"))
        return false;
    for (size_t column = 0; column < output->schema.field_count; column++)
        if (!damage_column(&table, column))
            return false;
    return true;
}
