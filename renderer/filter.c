#include "renderer/filter.h"

#include "common/base/scan.h"
#include "renderer/blocks.h"

enum { CONTAINS = 0, LESS = 1, EQUAL = 2, GREATER = 4 };

/* The longer signs come first. */
static const struct {
    const char *sign;
    unsigned accepts;
} operators[] = {
    {"!=", LESS | GREATER}, {"<=", LESS | EQUAL}, {">=", GREATER | EQUAL}, {"<", LESS},
    {">", GREATER},         {"=", EQUAL},
};

void filter_free(struct row_filter *filter)
{
    for (size_t i = 0; i < filter->count; i++)
        buffer_free(&filter->conditions[i].wanted);
    buffer_free(&filter->spelled);
    buffer_free(&filter->folded);
}

static bool is_no_part_of_a_number(uint8_t byte)
{
    return !is_digit(byte) && byte != '.' && byte != '-';
}

/* As the column shows one: "-£1,234.50", "12.5%". A comma stands before three digits,
 * so that "1,5" is not taken for fifteen. */
static bool read_number(const struct column *column, struct slice text, sum_t *out)
{
    static const struct field field = {.name = "", .type = FIELD_NUMBER};
    AUTO_BUFFER struct buffer plain = buffer_new(SPELL_MAX_BYTES);
    bool is_percent = column->display->format == FORMAT_PERCENT, is_negative = scan_sign(&text);

    slice_strip_suffix(&text, SLICE("%"));
    scan_while(&text, is_no_part_of_a_number);
    buffer_add_text(&plain, is_negative || scan_sign(&text) ? "-" : "");
    buffer_add(&plain, scan_while(&text, is_digit));
    while (scan_byte(&text, ',')) {
        struct slice group = scan_while(&text, is_digit);

        if (group.len != 3)
            return false;
        buffer_add(&plain, group);
    }
    buffer_add(&plain, text);
    struct value value = value_of(&(struct column){.field = &field},
                                  &(struct cell){CELL_TEXT, 0, buffer_slice(&plain)});

    *out = is_percent ? value.minor / 100 : value.minor;
    return value.kind == VALUE_NUMBER && !plain.failed;
}

static bool add_condition(struct row_filter *filter, const struct table *table, size_t column,
                          const char *text, struct error *err)
{
    struct condition *condition = &filter->conditions[filter->count];
    struct slice wanted = slice_trim(slice_text(text));

    if (!wanted.len)
        return true;
    *condition = (struct condition){column, CONTAINS, .wanted = buffer_new(SPELL_MAX_BYTES)};
    filter->count++;
    for (size_t i = 0; column != NO_COLUMN && !condition->accepts && i < COUNT(operators); i++)
        if (slice_strip_prefix(&wanted, slice_text(operators[i].sign)))
            condition->accepts = operators[i].accepts;
    wanted = spell_folded(slice_trim(wanted), &condition->wanted);
    condition->is_number = condition->accepts && column_is_numeric(&table->columns[column]) &&
                           read_number(&table->columns[column], wanted, &condition->number);
    return buffer_ok(&condition->wanted, err);
}

static bool choose_line(struct row_filter *filter, const struct table *table, int64_t line,
                        struct texts *texts, struct error *err)
{
    struct block block;

    if (line < 1 || table->layout->summary_by == NO_COLUMN)
        return true;
    if (!block_of_summary((struct block_maker){.texts = texts, .sharers = 1}, table, &block, err))
        return false;
    if ((uint64_t)line >= block.grid.line_count) /* the total's, which has every row */
        return true;
    filter->summary = block.grid;
    filter->summary_by = table->layout->summary_by;
    filter->line = (size_t)line - 1;
    filter->line_label =
        value_brief(block.grid.columns, block.grid.lines[filter->line].values, texts);
    return true;
}

bool filter_read(const struct table *table, const json_t *args, struct texts *texts,
                 struct row_filter *out, struct error *err)
{
    const json_t *conditions = json_object_get(args, "conditions"), *condition;
    size_t i;

    out->spelled = out->folded = buffer_new(SPELL_MAX_BYTES);
    if (json_array_size(conditions) > FILTER_MAX_CONDITIONS)
        return fail_as(err, ERROR_INVALID, "a page has at most %d conditions",
                       FILTER_MAX_CONDITIONS);
    json_array_foreach (conditions, i, condition) {
        size_t column;

        if (!table_find_column(table, json_get_text(condition, "column"), &column, err) ||
            !add_condition(out, table, column, json_get_text(condition, "text"), err))
            return false;
    }
    return add_condition(out, table, NO_COLUMN, json_get_text(args, "filter"), err) &&
           choose_line(out, table, json_get_int(args, "line"), texts, err);
}

/* What can be read in a cell: as it is shown, or as the CSV has it. In lower case. */
static struct slice text_of(struct row_filter *filter, const struct column *column,
                            const struct cell *cell, bool as_shown)
{
    struct value value = value_of(column, cell);

    return spell_folded(as_shown ? value_spell(column, &value, &filter->spelled)
                                 : spell_cell(column->field, cell, LINE_ENDS_LF, &filter->spelled),
                        &filter->folded);
}

static bool is_formatted(const struct column *column)
{
    return column->is_quantity || column->is_code || column->display->category_count;
}

static bool contains(struct row_filter *filter, const struct column *column,
                     const struct cell *cell, struct slice wanted)
{
    return slice_find(text_of(filter, column, cell, false), wanted) != SLICE_NOWHERE ||
           (is_formatted(column) &&
            slice_find(text_of(filter, column, cell, true), wanted) != SLICE_NOWHERE);
}

/* How a cell stands to what is wanted. Neither less nor greater where the two have no order. */
static unsigned standing(struct row_filter *filter, const struct condition *condition,
                         const struct column *column, const struct cell *cell)
{
    struct slice wanted = buffer_slice(&condition->wanted);
    struct value value = value_of(column, cell);
    int order = slice_compare(slice_trim(text_of(filter, column, cell, true)), wanted);

    if (!order || slice_equal(text_of(filter, column, cell, false), wanted))
        return EQUAL;
    if (condition->is_number && value.kind == VALUE_NUMBER) {
        sum_t number = value_at_full_scale(column, &value);

        order = (number > condition->number) - (number < condition->number);
    } else if (column_is_numeric(column) || value.kind == VALUE_EMPTY) {
        return LESS | GREATER;
    }
    return order < 0 ? LESS : order > 0 ? GREATER : EQUAL;
}

static bool meets(struct row_filter *filter, const struct condition *condition,
                  const struct table *table, const struct cell *cells)
{
    struct slice wanted = buffer_slice(&condition->wanted);
    size_t column = condition->column;

    if (condition->accepts)
        return !(standing(filter, condition, &table->columns[column], &cells[column]) &
                 ~condition->accepts);
    if (column != NO_COLUMN)
        return contains(filter, &table->columns[column], &cells[column], wanted);
    for (size_t i = 0; i < table->schema->field_count; i++)
        if (contains(filter, &table->columns[i], &cells[i], wanted))
            return true;
    return false;
}

/* The summary's last line is its total. The one before may stand for all other values. */
static bool is_of_line(const struct row_filter *filter, const struct cell *cells)
{
    static const struct cell missing = {0};

    for (size_t line = 0; line + 1 < filter->summary.line_count; line++) {
        const struct value *value = filter->summary.lines[line].values;
        bool is_label = value->kind == VALUE_LABEL;

        if ((is_label && slice_is(value->cell.text, LABEL_OTHERS)) ||
            cell_equal(is_label ? &missing : &value->cell, &cells[filter->summary_by]))
            return line == filter->line;
    }
    return false;
}

bool filter_keeps(struct row_filter *filter, const struct table *table, const struct cell *cells)
{
    for (size_t i = 0; i < filter->count; i++)
        if (!meets(filter, &filter->conditions[i], table, cells))
            return false;
    return !filter->line_label || is_of_line(filter, cells);
}

bool filter_ok(const struct row_filter *filter, struct error *err)
{
    return buffer_ok(&filter->spelled, err) && buffer_ok(&filter->folded, err);
}
