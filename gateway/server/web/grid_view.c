#include "server/web/grid_view.h"

#include "common/base/decimal.h"
#include "server/web/address.h"
#include "server/web/display.h"
#include "server/web/page.h"

enum { GRID_ROWS = 50, GRID_MAX_CELLS = 50000, FILTER_MAX_CHARACTERS = 200 };

static const char *const column_keys[] = {"c1", "c2", "c3", "c4", "c5", "c6", "c7", "c8"};
static const char *const text_keys[] = {"v1", "v2", "v3", "v4", "v5", "v6", "v7", "v8"};
static const char *const change_kinds[] = {"all", "new", "gone", "altered", NULL};

void grid_view_free(struct grid_view *view)
{
    json_release(&view->parameters);
    json_release(&view->conditions);
}

/* A number from 1 to `most`. Anything else gives the nearest. */
static int64_t number_within(const char *text, int64_t most)
{
    uint64_t number;

    if (!slice_to_u64(slice_text(text), &number) || number < 1 || most < 1)
        return 1;
    return number > (uint64_t)most ? most : (int64_t)number;
}

static const json_t *column_named(const struct grid_view *view, const char *name)
{
    const json_t *column;
    size_t i;

    json_array_foreach (json_object_get(view->table, "columns"), i, column)
        if (json_text_is(json_object_get(column, "name"), name))
            return column;
    return NULL;
}

static const char *parameter(const struct grid_view *view, const char *name)
{
    const char *text = json_get_text(view->parameters, name);

    return text ? text : "";
}

static bool keep(struct grid_view *view, const char *name, const char *text, struct error *err)
{
    if (strlen(text) > 4 * (size_t)FILTER_MAX_CHARACTERS)
        return fail_as(err, ERROR_INVALID, "search for at most %d characters",
                       FILTER_MAX_CHARACTERS);
    return !slice_trim(slice_text(text)).len ||
           json_put(view->parameters, name, json_string(text), err);
}

/* They are numbered afresh, so that the form's is always the next. */
static bool read_conditions(const struct exchange *exchange, struct grid_view *view,
                            struct error *err)
{
    for (size_t i = 0; i < COUNT(column_keys); i++) {
        const char *name = page_query(exchange, column_keys[i]);
        const char *text = page_query(exchange, text_keys[i]);
        const json_t *column = column_named(view, name);
        size_t next = json_array_size(view->conditions);

        if (!column || !slice_trim(slice_text(text)).len)
            continue;
        if (!keep(view, column_keys[next], name, err) || !keep(view, text_keys[next], text, err) ||
            !json_push(view->conditions,
                       json_pack("{ss ss? ss}", "column", name, "label",
                                 json_get_text(column, "label"), "text", text),
                       err))
            return false;
    }
    return true;
}

bool grid_view_read(const struct exchange *exchange, const json_t *tables, bool is_compared,
                    struct grid_view *out, struct error *err)
{
    int64_t number = number_within(page_query(exchange, "table"), (int64_t)json_array_size(tables));
    const char *sort = page_query(exchange, "sort"), *order = page_query(exchange, "order");
    const char *changes = page_query(exchange, "changes");

    out->index = (size_t)number - 1;
    out->table = json_array_get(tables, out->index);
    size_t width = json_array_size(json_object_get(out->table, "columns"));

    if (width == 0 || width > GRID_MAX_CELLS)
        return fail_as(err, ERROR_UNAVAILABLE, "the report could not be drawn just now");
    out->page = number_within(page_query(exchange, "page"), INT32_MAX);
    out->page_rows =
        width * GRID_ROWS > GRID_MAX_CELLS ? (int64_t)(GRID_MAX_CELLS / width) : GRID_ROWS;
    out->parameters = json_pack("{ss}", "table", decimal_format(number, 0).text);
    out->conditions = json_array();
    if (names_find(NAMES("descending", "largest"), order) < 0)
        order = "ascending";
    if (column_named(out, sort) &&
        (!keep(out, "sort", sort, err) || !keep(out, "order", order, err)))
        return false;
    if (is_compared &&
        !keep(out, "changes", names_find(change_kinds, changes) < 0 ? "all" : changes, err))
        return false;
    return keep(out, "line", page_query(exchange, "line"), err) &&
           keep(out, "q", page_query(exchange, "q"), err) && read_conditions(exchange, out, err);
}

json_t *grid_view_args(const struct grid_view *view)
{
    bool by_size = strcmp(parameter(view, "order"), "largest") == 0;
    const char *line = parameter(view, "line");

    return json_pack("{ss sI sI ss sb sb ss sO sI ss}", "table", json_get_text(view->table, "name"),
                     "offset", (json_int_t)(view->page - 1) * view->page_rows, "limit",
                     (json_int_t)view->page_rows, "sort", parameter(view, "sort"), "descending",
                     by_size || strcmp(parameter(view, "order"), "descending") == 0, "by_size",
                     by_size, "filter", parameter(view, "q"), "conditions", view->conditions,
                     "line", (json_int_t)(line[0] ? number_within(line, INT32_MAX) : 0), "changes",
                     parameter(view, "changes"));
}

int64_t grid_view_last_page(const struct grid_view *view, int64_t total)
{
    return total ? (total - 1) / view->page_rows + 1 : 1;
}

/* Each heading says how it is sorted now, and leads to the other way. */
static bool mark_column(const struct grid_view *view, json_t *column, struct error *err)
{
    const char *name = json_get_text(column, "name");
    bool is_sorted = name && strcmp(name, parameter(view, "sort")) == 0;
    const char *now = is_sorted ? parameter(view, "order") : "";
    const char *then = strcmp(now, "ascending") == 0 ? "descending" : "ascending";
    bool is_by_size = strcmp(now, "largest") == 0;

    return json_put(column, "sorted", json_string(is_by_size ? "other" : now), err) &&
           json_put(column, "is_by_size", json_boolean(is_by_size), err) &&
           json_put(column, "then",
                    address_with(view->parameters, NAMES("sort", name, "order", then)), err) &&
           json_put(column, "by_size",
                    address_with(view->parameters, NAMES("sort", name, "order", "largest")), err);
}

/* The form has a field of its own for `q`. */
static json_t *hidden_fields(const struct grid_view *view)
{
    AUTO_JSON json_t *fields = json_array();
    const char *key;
    json_t *value;

    json_object_foreach (view->parameters, key, value)
        if (strcmp(key, "q") != 0 &&
            json_array_append_new(fields, json_pack("{ss sO}", "name", key, "value", value)) < 0)
            return NULL;
    return TAKE(fields);
}

static bool add_filter(const struct grid_view *view, json_t *filters, const char *label,
                       const char *text, const char *key, struct error *err)
{
    return !text || !text[0] ||
           json_push(filters,
                     json_pack("{ss? ss so}", "label", label, "text", text, "without",
                               address_with(view->parameters, NAMES(key, ""))),
                     err);
}

static bool add_filters(const struct grid_view *view, const json_t *reply, json_t *grid,
                        struct error *err)
{
    AUTO_JSON json_t *filters = json_array();
    const json_t *condition;
    size_t i;

    if (!add_filter(view, filters, "Summary line", json_get_text(reply, "line"), "line", err) ||
        !add_filter(view, filters, "Any column", parameter(view, "q"), "q", err))
        return false;
    json_array_foreach (view->conditions, i, condition)
        if (!add_filter(view, filters, json_get_text(condition, "label"),
                        json_get_text(condition, "text"), text_keys[i], err))
            return false;
    return json_put(grid, "filters", TAKE(filters), err) &&
           json_put(grid, "q", json_string(parameter(view, "q")), err) &&
           json_put(grid, "hidden", hidden_fields(view), err) &&
           (i == COUNT(column_keys) ||
            json_put(grid, "next_filter",
                     json_pack("{ss ss}", "column_key", column_keys[i], "text_key", text_keys[i]),
                     err));
}

static json_t *changes_of(const struct grid_view *view, const json_t *reply)
{
    const json_t *counts = json_object_get(reply, "counts");
    AUTO_JSON json_t *kinds = json_array();

    for (const char *const *kind = change_kinds; counts && *kind; kind++)
        if (json_array_append_new(
                kinds, json_pack("{ss so* so sb}", "kind", *kind, "count",
                                 json_object_get(counts, *kind)
                                     ? display_count(json_get_int(counts, *kind))
                                     : NULL,
                                 "address", address_with(view->parameters, NAMES("changes", *kind)),
                                 "is_current", strcmp(*kind, parameter(view, "changes")) == 0)))
            return NULL;
    return json_pack("{sO sb so}", "kinds", kinds, "may_be_withheld",
                     json_get_bool(reply, "may_be_withheld"), "without",
                     address_with(view->parameters, NAMES("changes", "")));
}

static json_t *page_address(const struct grid_view *view, int64_t page)
{
    return address_with(view->parameters, NAMES("page", decimal_format(page, 0).text));
}

static json_t *pager_of(const struct grid_view *view, int64_t shown, int64_t total)
{
    int64_t before = (view->page - 1) * view->page_rows, last = grid_view_last_page(view, total);

    return json_pack("{so so so so so* so* so}", "from", display_count(before + 1), "to",
                     display_count(before + shown), "total", display_count(total), "first",
                     page_address(view, 1), "previous",
                     view->page > 1 ? page_address(view, view->page - 1) : NULL, "next",
                     view->page < last ? page_address(view, view->page + 1) : NULL, "last",
                     page_address(view, last));
}

bool grid_view_add_controls(const struct grid_view *view, const json_t *reply, int64_t total,
                            json_t *grid, struct error *err)
{
    int64_t shown = (int64_t)json_array_size(json_object_get(reply, "rows"));
    bool has_signs = false;
    json_t *column;
    size_t i;

    json_array_foreach (json_object_get(view->table, "columns"), i, column) {
        has_signs |= json_get_bool(column, "is_signed");
        if (!mark_column(view, column, err))
            return false;
    }
    return json_put(grid, "has_signs", json_boolean(has_signs), err) &&
           add_filters(view, reply, grid, err) &&
           json_put(grid, "pager", pager_of(view, shown, total), err) &&
           json_put(grid, "compare", address_with(view->parameters, NAMES("changes", "all")),
                    err) &&
           (!parameter(view, "changes")[0] ||
            json_put(grid, "changes", changes_of(view, reply), err));
}
