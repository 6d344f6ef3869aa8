/* The tables of a web page, which banks offer under the name .xls. A cell is its text as a browser
 * shows it. Nothing is fetched or run. */
#include <stdio.h>

#include "common/base/names.h"
#include "validators/lib/archive/member.h"
#include "validators/lib/xml/html.h"
#include "validators/table/grid.h"
#include "validators/table/text.h"

enum { MAX_DEPTH = 32, MAX_ROW_SPAN = 65534 };

/* One that is open. A cell may hold another. */
struct open_table {
    struct grid grid;
    uint32_t row, column;
    struct buffer taken_until; /* for each column, the last row that a cell above spans: uint32_t */
    bool in_row, in_cell, after_space;
    struct merge cell;
    struct buffer text;
    struct buffer first_row; /* its cells' text */
};

struct page {
    struct book *book;
    struct open_table tables[MAX_DEPTH];
    size_t depth;
    bool in_code; /* a script or a style */
};

static void table_close(struct open_table *table)
{
    grid_free(&table->grid);
    buffer_free(&table->taken_until);
    buffer_free(&table->text);
    buffer_free(&table->first_row);
}

static void page_free(struct page *page)
{
    while (page->depth)
        table_close(&page->tables[--page->depth]);
}

/* A run of white space is one space. */
static void add_text(struct open_table *table, struct slice text)
{
    for (size_t i = 0; i < text.len && table->in_cell; i++) {
        bool is_space = text.ptr[i] <= ' ';

        if (!is_space && table->after_space && table->text.len)
            buffer_add_byte(&table->text, ' ');
        if (!is_space)
            buffer_add_byte(&table->text, text.ptr[i]);
        table->after_space = is_space;
    }
}

static bool end_cell(struct open_table *table, struct error *err)
{
    AUTO_BUFFER struct buffer text = buffer_new(table->text.max);
    struct merge cell = table->cell;

    if (!table->in_cell)
        return true;
    table->in_cell = false;
    if (table->text.failed && !table->grid.flaw.kind)
        table->grid.flaw = (struct flaw){FLAW_LONG_CELL, cell.top};
    if (cell.top == 1)
        buffer_printf(&table->first_row, "%s ", buffer_text(&table->text));
    text_add_cell(&text, buffer_slice(&table->text));
    buffer_clear(&table->text);
    return buffer_ok(&text, err) &&
           grid_add(&table->grid, cell.top, cell.left, buffer_slice(&text), (struct cell_note){0},
                    err) &&
           ((cell.top == cell.bottom && cell.left == cell.right) ||
            grid_merge(&table->grid, cell, err));
}

static uint32_t span(const struct xml_element *element, const char *name, uint64_t most)
{
    uint64_t count;

    if (!slice_to_u64(slice_trim(xml_attribute(element, name)), &count) || !count)
        return 1;
    return (uint32_t)(count < most ? count : most);
}

static bool begin_cell(struct open_table *table, const struct xml_element *element,
                       struct error *err)
{
    size_t widest = table->grid.limits->table_columns;
    uint32_t *taken = (uint32_t *)table->taken_until.ptr;

    table->row += !table->in_row;
    table->column = table->in_row ? table->column : 0;
    table->in_row = table->in_cell = true;
    while (table->column < table->taken_until.len / sizeof *taken &&
           taken[table->column] >= table->row)
        table->column++;
    table->cell =
        (struct merge){table->row, table->row + span(element, "rowspan", MAX_ROW_SPAN) - 1,
                       table->column, table->column + span(element, "colspan", widest) - 1};
    for (; table->column <= table->cell.right && table->column < widest; table->column++) {
        if (table->column == table->taken_until.len / sizeof *taken &&
            !buffer_extend(&table->taken_until, sizeof *taken))
            return fail_memory(err);
        ((uint32_t *)table->taken_until.ptr)[table->column] = table->cell.bottom;
    }
    return true;
}

static bool begin_table(struct page *page, struct error *err)
{
    const struct limits *limits = page->book->limits;

    if (page->depth == MAX_DEPTH)
        return refuse(err, "its tables nest more than %d deep", MAX_DEPTH);
    page->tables[page->depth++] =
        (struct open_table){.grid = grid_new(limits),
                            .taken_until = buffer_new(limits->table_columns * sizeof(uint32_t)),
                            .text = buffer_new(limits->cell_bytes),
                            .first_row = buffer_new(limits->cell_bytes)};
    return true;
}

static bool keep_as_sheet(struct book *book, struct open_table *table, struct error *err)
{
    struct grid *grid = arena_alloc(&book->arena, 1, sizeof *grid);
    char name[32];

    snprintf(name, sizeof name, "Table %zu", book->sheet_count + 1);
    if (!grid)
        return fail_memory(err);
    if (!book_add_sheet(book, slice_text(name), false, grid, err))
        return false;
    *grid = table->grid;
    table->grid = (struct grid){0};
    return true;
}

/* A table of one row within a cell is only the layout of that cell. */
static bool end_table(struct page *page, struct error *err)
{
    struct open_table *table = &page->tables[page->depth - 1];
    struct open_table *outer = page->depth > 1 && table[-1].in_cell ? &table[-1] : NULL;

    if (!end_cell(table, err))
        return false;
    bool is_layout = outer && table->row <= 1 && !table->first_row.failed && !table->grid.flaw.kind;

    if (outer)
        add_text(outer, is_layout ? buffer_slice(&table->first_row) : SLICE(" [table] "));
    if (!is_layout && table->row && !keep_as_sheet(page->book, table, err))
        return false;
    table_close(&page->tables[--page->depth]);
    return true;
}

static bool is_among(const struct xml_element *element, const char *const *names)
{
    for (; *names; names++)
        if (slice_is(element->name.local, *names))
            return true;
    return false;
}

static bool on_edge(struct page *page, const struct xml_element *element, bool is_start,
                    struct error *err)
{
    bool is_cell = is_among(element, NAMES("td", "th")), is_row = is_among(element, NAMES("tr"));

    page->in_code = is_start && is_among(element, NAMES("script", "style"));
    if (is_among(element, NAMES("table")))
        return is_start ? begin_table(page, err) : !page->depth || end_table(page, err);
    if (!page->depth)
        return !(is_cell && is_start) || refuse(err, "it has cells outside any table");
    struct open_table *table = &page->tables[page->depth - 1];

    if (is_among(element, NAMES("br", "p", "div", "li")))
        add_text(table, SLICE(" "));
    if ((is_cell || is_row) && !end_cell(table, err))
        return false;
    if (is_row) {
        table->row += is_start;
        table->column = 0;
        table->in_row = is_start;
    }
    return !(is_cell && is_start) || begin_cell(table, element, err);
}

static bool on_start(void *page, const struct xml_element *element, struct error *err)
{
    return on_edge(page, element, true, err);
}

static bool on_end(void *page, const struct xml_element *element, struct error *err)
{
    return on_edge(page, element, false, err);
}

static bool on_text(void *context, struct slice text, struct error *err)
{
    struct page *page = context;

    (void)err;
    if (page->depth && !page->in_code)
        add_text(&page->tables[page->depth - 1], text);
    return true;
}

/* A parser closes whatever is open at the end, so only the text shows a download that broke off. */
static bool is_whole(struct slice text)
{
    for (size_t at = text.len; at-- > 0;) {
        struct slice tag = slice_skip(text, at);

        if (slice_equal_nocase(slice_head(tag, strlen("</table")), SLICE("</table")))
            return true;
        if (slice_equal_nocase(slice_head(tag, strlen("<td")), SLICE("<td")))
            return false;
    }
    return true;
}

static bool open_html(struct book *book, struct slice text, struct error *err)
{
    static const struct xml_handlers handlers = {.start = on_start, .text = on_text, .end = on_end};
    AUTO(page_free) struct page page = {.book = book};

    if (!is_whole(text))
        return refuse(err,
                      "its last table is never closed, so it may be cut off. Download it again");
    return html_read(text, &handlers, &page, err) &&
           (!page.depth || refuse(err, "one of its tables is never closed"));
}

static void close_html(struct book *book)
{
    for (size_t i = 0; i < book->sheet_count; i++)
        grid_free(book->sheets[i].data);
}

const struct book_format html_format = {"the web page", open_html, grid_read, .close = close_html};
