#include "renderer/page.h"

#include <sys/param.h>

#include "common/base/utf8.h"

/* Of all the cells in one reply. Escaped, they still fit in a frame. */
#define PAGE_TEXT_BYTES (2 * MIB)
enum { PAGE_MAX_CELLS = 50000 };

struct search {
    const struct table *table;
    struct buffer wanted, spelled, folded;
};

static void search_free(struct search *search)
{
    buffer_free(&search->wanted);
    buffer_free(&search->spelled);
    buffer_free(&search->folded);
}

static bool is_found(struct search *search, struct slice text)
{
    return slice_find(spell_folded(text, &search->folded), buffer_slice(&search->wanted)) !=
           SLICE_NOWHERE;
}

/* A cell matches as it is shown, and as the CSV has it. */
static bool row_matches(const struct cell *cells, void *context)
{
    struct search *search = context;

    for (size_t i = 0; i < search->table->schema->field_count; i++) {
        const struct column *column = &search->table->columns[i];
        bool is_dressed = column->is_quantity || column->is_code || column->display->category_count;
        struct value value = value_of(column, &cells[i]);

        if (is_found(search,
                     spell_cell(column->field, &cells[i], LINE_ENDS_LF, &search->spelled)) ||
            (is_dressed && is_found(search, value_spell(column, &value, &search->spelled))))
            return true;
    }
    return false;
}

static bool filter(struct table *table, struct slice wanted, struct error *err)
{
    AUTO(search_free)
    struct search search = {table, buffer_new(SPELL_MAX_BYTES), buffer_new(SPELL_MAX_BYTES),
                            buffer_new(SPELL_MAX_BYTES)};

    if (spell_folded(wanted, &search.wanted).len)
        table_filter(table, row_matches, &search);
    return buffer_ok(&search.wanted, err) && buffer_ok(&search.spelled, err) &&
           buffer_ok(&search.folded, err);
}

/* By the name that the outline gives it. With none, the first. */
static struct table *find_table(struct tables tables, const json_t *name)
{
    for (size_t i = 0; i < tables.count; i++) {
        AUTO_JSON json_t *shown = spell_label(tables.at[i].name);

        if (!json_string_length(name) || json_equal(shown, name))
            return &tables.at[i];
    }
    return NULL;
}

static bool sort(struct table *table, const char *column, bool descending, struct error *err)
{
    table_arrange(table, ORDER_BY_VALUE);
    if (!column || !*column)
        return true;
    int position = names_find(table->schema->names, column);

    if (position < 0)
        return fail_as(err, ERROR_INVALID, "the table has no such column to sort by");
    table_sort_by(table, (struct sort_key){(size_t)position, descending});
    return true;
}

static json_t *row_texts(const struct table *table, size_t row, size_t most_bytes)
{
    AUTO_BUFFER struct buffer scratch = buffer_new(SPELL_MAX_BYTES);
    AUTO_JSON json_t *texts = json_array();
    const struct cell *cells = table_row(table, row);
    struct columns shown = table->layout->view.columns;

    for (const size_t *at = shown.at; at < shown.at + shown.count; at++) {
        struct value value = value_of(&table->columns[*at], &cells[*at]);
        struct slice text = value_spell(&table->columns[*at], &value, &scratch);
        const char *ending =
            text.len > most_bytes ? "… [cut short: download the report for the rest]" : "";

        if (scratch.failed ||
            json_array_append_new(
                texts, json_sprintf("%.*s%s", SLICE_ARGS(utf8_head(text, most_bytes)), ending)) < 0)
            return NULL;
    }
    return TAKE(texts);
}

bool page_answer(struct tables tables, const json_t *args, struct reply *reply, struct error *err)
{
    struct table *table = find_table(tables, json_object_get(args, "table"));
    int64_t offset = json_get_int(args, "offset"), limit = json_get_int(args, "limit");

    if (!table)
        return fail_as(err, ERROR_NOT_FOUND, "the report has no such table");
    if (offset < 0 || limit < 0 || limit > PAGE_MAX_ROWS)
        return fail_as(err, ERROR_INVALID, "a page has 1 to %d rows, from an offset of 0 or more",
                       PAGE_MAX_ROWS);
    if (!filter(table, slice_trim(slice_text(json_get_text(args, "filter"))), err) ||
        !sort(table, json_get_text(args, "sort"), json_get_bool(args, "descending"), err))
        return false;
    size_t width = table->schema->field_count, count = limit ? (size_t)limit : PAGE_DEFAULT_ROWS;

    if (count * width > PAGE_MAX_CELLS)
        count = PAGE_MAX_CELLS / width + 1;
    size_t first = MIN((uint64_t)offset, table->row_count);
    AUTO_JSON json_t *rows = json_array();

    count = MIN(count, table->row_count - first);
    for (size_t row = first; row < first + count; row++)
        if (!json_push(rows, row_texts(table, row, PAGE_TEXT_BYTES / count / width), err))
            return false;
    reply_data(reply, "rows", TAKE(rows));
    reply_data(reply, "total", json_integer((json_int_t)table->row_count));
    return true;
}
