#include "renderer/page.h"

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

static bool row_matches(const struct cell *cells, void *context)
{
    struct search *search = context;
    const struct schema *schema = search->table->schema;

    for (size_t i = 0; i < schema->field_count; i++) {
        struct slice text =
            spell_cell(&schema->fields[i], &cells[i], LINE_ENDS_LF, &search->spelled);

        if (slice_find(spell_folded(text, &search->folded), buffer_slice(&search->wanted)) !=
            SLICE_NOWHERE)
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

/* By the name that the overview gives it. With none, the first. */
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
    if (!table_sort(table, ORDER_BY_VALUE, err))
        return false;
    if (!column || !*column)
        return true;
    int position = names_find(table->schema->names, column);

    if (position < 0)
        return fail_as(err, ERROR_INVALID, "the table has no such column to sort by");
    table_sort_by(table, (size_t)position, descending);
    return true;
}

static bool shorten(json_t *row, size_t most, struct error *err)
{
    for (size_t i = 0; i < json_array_size(row); i++) {
        struct slice text = slice_text(json_string_value(json_array_get(row, i)));

        if (text.len > most &&
            json_array_set_new(row, i,
                               json_sprintf("%.*s… [cut short: download the report for the rest]",
                                            SLICE_ARGS(utf8_head(text, most)))) < 0)
            return fail_memory(err);
    }
    return true;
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
    AUTO_JSON json_t *rows = table_texts(table, (size_t)offset, count);

    for (size_t i = 0; i < json_array_size(rows); i++)
        if (!shorten(json_array_get(rows, i), PAGE_TEXT_BYTES / json_array_size(rows) / width, err))
            return false;
    reply_data(reply, "rows", TAKE(rows));
    reply_data(reply, "total", json_integer((json_int_t)table->row_count));
    return true;
}
