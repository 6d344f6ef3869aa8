#include "renderer/page.h"

#include <sys/param.h>

#include "common/base/utf8.h"
#include "common/wire/render.h"
#include "renderer/changes.h"
#include "renderer/filter.h"

/* Of all the cells in one reply. Escaped, they still fit in a frame. */
#define PAGE_TEXT_BYTES (2 * MIB)
enum { PAGE_MAX_CELLS = 50000 };

struct asked {
    struct table *table;
    struct row_filter *filter;
    struct sort_key sort; /* its column may be NO_COLUMN */
    bool by_size;
    size_t offset, limit;
};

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

static json_t *cell_text(const struct column *column, const struct cell *cell, size_t most_bytes)
{
    AUTO_BUFFER struct buffer scratch = buffer_new(SPELL_MAX_BYTES);
    struct value value = value_of(column, cell);
    struct slice text = value_spell(column, &value, &scratch);
    const char *ending =
        text.len > most_bytes ? "… [cut short: download the report for the rest]" : "";

    return scratch.failed ? NULL
                          : json_sprintf("%.*s%s", SLICE_ARGS(utf8_head(text, most_bytes)), ending);
}

static json_t *row_texts(const struct table *table, size_t row, struct columns shown,
                         size_t most_bytes)
{
    AUTO_JSON json_t *texts = json_array();
    const struct cell *cells = table_row(table, row);

    for (const size_t *at = shown.at; at < shown.at + shown.count; at++)
        if (json_array_append_new(texts, cell_text(&table->columns[*at], &cells[*at], most_bytes)) <
            0)
            return NULL;
    return TAKE(texts);
}

/* How many of `total` rows the page has. */
static size_t page_length(const struct asked *asked, size_t total)
{
    return MIN(asked->limit, total - MIN(asked->offset, total));
}

static bool keeps(const struct cell *cells, void *context)
{
    const struct asked *asked = context;

    return filter_keeps(asked->filter, asked->table, cells);
}

static bool add_rows(const struct table *table, size_t first, size_t count, struct reply *reply,
                     struct error *err)
{
    struct columns shown = table->layout->view.columns;
    AUTO_JSON json_t *rows = json_array();

    for (size_t row = first; row < first + count; row++)
        if (!json_push(rows, row_texts(table, row, shown, PAGE_TEXT_BYTES / count / shown.count),
                       err))
            return false;
    reply_data(reply, "rows", TAKE(rows));
    return true;
}

static bool answer_rows(struct asked *asked, struct reply *reply, struct error *err)
{
    struct table *table = asked->table;

    if (asked->filter->count || asked->filter->line_label)
        table_filter(table, keeps, asked);
    if (asked->sort.column != NO_COLUMN)
        (asked->by_size ? table_sort_by_size : table_sort_by)(table, asked->sort);
    reply_data(reply, "total", json_integer((json_int_t)table->row_count));
    return add_rows(table, asked->offset, page_length(asked, table->row_count), reply, err);
}

/* {kind, was}, where `was` has the earlier text of each cell that was altered, and null for others.
 */
static json_t *change_values(const struct changes *changes, const struct change *change,
                             size_t most_bytes)
{
    const struct table *earlier = changes->tables[1];
    struct columns shown = changes->tables[0]->layout->view.columns;
    AUTO_JSON json_t *was = json_array();

    if (change->kind == CHANGE_ALTERED) {
        const struct cell *cells = table_row(change->table, change->row);
        const struct cell *before = table_row(earlier, change->earlier_row);

        for (const size_t *at = shown.at; at < shown.at + shown.count; at++)
            if (json_array_append_new(
                    was, !changes_cell_differs(changes, *at, &cells[*at], &before[*at])
                             ? json_null()
                             : cell_text(&earlier->columns[*at], &before[*at], most_bytes)))
                return NULL;
    }
    return json_pack("{ss sO}", "kind", change_names[change->kind], "was", was);
}

/* Keeps those of the kind `wanted`, or all if it names none. Gives the count of each kind. */
static json_t *narrow(struct changes *changes, struct row_filter *filter, const char *wanted)
{
    int kind = wanted ? names_find(change_names, wanted) : -1;
    json_int_t counts[CHANGE_KINDS] = {0};
    size_t kept = 0;

    for (const struct change *at = changes->at; at < changes->at + changes->count; at++) {
        if (!filter_keeps(filter, at->table, table_row(at->table, at->row)))
            continue;
        counts[at->kind]++;
        if (kind < 0 || kind == (int)at->kind)
            changes->at[kept++] = *at;
    }
    changes->count = kept;
    return json_pack("{sI sI sI}", "new", counts[CHANGE_NEW], "gone", counts[CHANGE_GONE],
                     "altered", counts[CHANGE_ALTERED]);
}

static bool answer_changes(const struct asked *asked, struct table *earlier, const char *kind,
                           struct reply *reply, struct error *err)
{
    struct columns shown = asked->table->layout->view.columns;
    AUTO_CHANGES struct changes changes = {0};
    AUTO_JSON json_t *rows = json_array();
    AUTO_JSON json_t *marks = json_array();

    /* With no counts, the reply says that the two cannot be compared. */
    if (earlier && tables_are_alike(asked->table, earlier)) {
        table_arrange(earlier, ORDER_BY_VALUE);
        if (!changes_find(asked->table, earlier, &changes, err))
            return false;
        reply_data(reply, "counts", narrow(&changes, asked->filter, kind));
        reply_data(reply, "may_be_withheld",
                   json_boolean(MIN(asked->table->withheld, earlier->withheld) != WITHHELD_NONE));
    }
    if (asked->sort.column != NO_COLUMN)
        changes_sort(&changes, asked->sort, asked->by_size);
    for (size_t i = 0, count = page_length(asked, changes.count); i < count; i++) {
        const struct change *change = &changes.at[asked->offset + i];
        size_t most_bytes = PAGE_TEXT_BYTES / 2 / count / shown.count;

        if (!json_push(rows, row_texts(change->table, change->row, shown, most_bytes), err) ||
            !json_push(marks, change_values(&changes, change, most_bytes), err))
            return false;
    }
    reply_data(reply, "rows", TAKE(rows));
    reply_data(reply, "changes", TAKE(marks));
    reply_data(reply, "total", json_integer((json_int_t)changes.count));
    return true;
}

static bool read_args(const json_t *args, struct asked *asked, struct error *err)
{
    int64_t offset = json_get_int(args, "offset"), limit = json_get_int(args, "limit");
    const char *sort = json_get_text(args, "sort");

    if (offset < 0 || limit < 0 || limit > PAGE_MAX_ROWS)
        return fail_as(err, ERROR_INVALID, "a page has 1 to %d rows, from an offset of 0 or more",
                       PAGE_MAX_ROWS);
    asked->offset = (size_t)offset;
    asked->limit = MIN(limit ? (size_t)limit : PAGE_DEFAULT_ROWS,
                       PAGE_MAX_CELLS / asked->table->layout->view.columns.count + 1);
    asked->sort = (struct sort_key){NO_COLUMN, json_get_bool(args, "descending")};
    asked->by_size = json_get_bool(args, "by_size");
    return !sort || !*sort || table_find_column(asked->table, sort, &asked->sort.column, err);
}

static bool write_index(const struct table *table, struct slice pack, const struct request *request,
                        struct reply *reply, struct error *err)
{
    struct writer out;
    int fd;

    if (!request_file(request, "index", &fd, err))
        return false;
    writer_init(&out, fd);
    for (size_t row = 0; row < table->row_count; row++) {
        struct slice bytes = table_row_bytes(table, row);

        writer_add_le(&out, INDEX_NUMBER_BYTES, (uint64_t)(bytes.ptr - pack.ptr));
        writer_add_le(&out, INDEX_NUMBER_BYTES, bytes.len);
    }
    reply_data(reply, "shape", table_shape(table));
    return writer_flush(&out, err);
}

bool page_answer(struct tables tables, const struct tables *earlier, const struct request *request,
                 struct texts *texts, struct reply *reply, struct error *err)
{
    const json_t *args = request->args, *name = json_object_get(args, "table");
    AUTO_FILTER struct row_filter filter = {0};
    struct asked asked = {.table = find_table(tables, name), .filter = &filter};

    if (!asked.table)
        return fail_as(err, ERROR_NOT_FOUND, "the report has no such table");
    table_arrange(asked.table, ORDER_BY_VALUE);
    if (!read_args(args, &asked, err) || !filter_read(asked.table, args, texts, &filter, err))
        return false;
    if (filter.line_label)
        reply_data(reply, "line", json_string(filter.line_label));
    return (earlier ? answer_changes(&asked, find_table(*earlier, name),
                                     json_get_text(args, "changes"), reply, err)
                    : answer_rows(&asked, reply, err)) &&
           filter_ok(&filter, err) &&
           (!request_has_file(request, "index") ||
            write_index(asked.table, tables.pack, request, reply, err));
}

bool page_of_picked(const struct policy *policy, struct slice rows, const json_t *args,
                    struct texts *texts, struct reply *reply, struct error *err)
{
    uint64_t count = (uint64_t)json_get_int(args, "count");
    struct table table;

    if (count > PAGE_MAX_ROWS)
        return fail_as(err, ERROR_INVALID, "a page has at most %d rows", PAGE_MAX_ROWS);
    return table_of_shape(policy, json_object_get(args, "shape"),
                          (struct rows){rows, .count = count}, texts, &table, err) &&
           add_rows(&table, 0, count, reply, err);
}
