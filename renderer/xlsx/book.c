#include "renderer/xlsx/book.h"

#include <ctype.h>
#include <fcntl.h>

#include "common/base/io.h"
#include "common/base/utf8.h"
#include "renderer/naming.h"

#define DRAFT_PATH "/tmp/report.xlsx" /* in the worker's own /tmp */

enum {
    FIXED_CREATION_TIME = 946684800, /* the library stamps the present unless told a time */
    CELL_MAX_UNITS = 32767,          /* of UTF-16 */
    CUT_NOTE_UNITS = 160,
    /* Up to here the workbook is held in memory, which lets it share repeated strings. */
    IN_MEMORY_CELLS = 100000,
    STREAMED_TABLES = 200, /* otherwise each sheet keeps a file open, and a worker has few */
    INK = 0x1B2430,
    ACCENT = 0x1F3A5F,
    WARNING = 0x8A4B08,
};

static const struct look {
    const char *number_format;
    double size;
    lxw_color_t color, background;
    bool bold, wrapped, right, ruled;
} looks[STYLE_COUNT] = {
    [STYLE_TEXT] = {.number_format = "@"},
    [STYLE_TEXT_RIGHT] = {.number_format = "@", .right = true},
    [STYLE_WRAPPED] = {.wrapped = true},
    [STYLE_DATE] = {.number_format = "yyyy\\-mm\\-dd"},
    [STYLE_TITLE] = {.size = 18, .color = ACCENT, .bold = true},
    [STYLE_MARKING] = {.color = WARNING, .bold = true},
    [STYLE_HEADING] = {.size = 13, .color = INK, .bold = true},
    [STYLE_LABEL] = {.bold = true},
    [STYLE_HEADER] = {.color = LXW_COLOR_WHITE, .background = ACCENT, .bold = true},
    [STYLE_HEADER_RIGHT] = {.color = LXW_COLOR_WHITE,
                            .background = ACCENT,
                            .bold = true,
                            .right = true},
    [STYLE_TOTAL] = {.bold = true, .ruled = true},
};

void book_check(struct book *book, lxw_error result)
{
    if (!book->failure)
        book->failure = result;
}

static lxw_format *add_format(struct book *book, const struct look *look)
{
    lxw_format *format = workbook_add_format(book->workbook);

    if (!format) {
        book_check(book, LXW_ERROR_MEMORY_MALLOC_FAILED);
        return NULL;
    }
    format_set_align(format, LXW_ALIGN_VERTICAL_TOP);
    if (look->number_format)
        format_set_num_format(format, look->number_format);
    if (look->size > 0)
        format_set_font_size(format, look->size);
    if (look->color)
        format_set_font_color(format, look->color);
    if (look->background)
        format_set_bg_color(format, look->background);
    if (look->bold)
        format_set_bold(format);
    if (look->wrapped)
        format_set_text_wrap(format);
    if (look->right)
        format_set_align(format, LXW_ALIGN_RIGHT);
    if (look->ruled)
        format_set_top(format, LXW_BORDER_THIN);
    return format;
}

bool book_open(struct book *book, const struct rendering *rendering, struct error *err)
{
    lxw_doc_properties properties = {
        .title = (char *)json_get_text(rendering->overview, "title"),
        .category = (char *)json_get_text(rendering->overview, "classification"),
        .created = FIXED_CREATION_TIME,
    };
    size_t cells = 0;

    for (size_t i = 0; i < rendering->tables.count; i++)
        cells += rendering->tables.at[i].row_count * rendering->tables.at[i].schema->field_count;
    bool streamed = cells > IN_MEMORY_CELLS && rendering->tables.count <= STREAMED_TABLES;

    *book = (struct book){
        .rendering = rendering,
        .workbook =
            workbook_new_opt(DRAFT_PATH, &(lxw_workbook_options){.constant_memory = streamed}),
        .sheet_names = json_pack("{sb}", "history", true), /* Excel keeps this name for itself */
        .scratch = buffer_new(SPELL_MAX_BYTES),
        .escaped = buffer_new(SPELL_MAX_BYTES),
    };
    if (!book->workbook)
        return fail_memory(err);
    book_check(book, workbook_set_properties(book->workbook, &properties));
    for (size_t i = 0; i < STYLE_COUNT; i++)
        book->styles[i] = add_format(book, &looks[i]);
    return true;
}

bool book_close(struct book *book, struct slice name, struct error *err)
{
    book_check(book, workbook_close(TAKE(book->workbook)));
    if (book->failure)
        return fail(err, "cannot write the workbook: %s", lxw_strerror(book->failure));
    AUTO_CLOSE int fd = open(DRAFT_PATH, O_RDONLY | O_CLOEXEC);
    AUTO_UNMAP struct slice bytes = {0};

    if (fd < 0)
        return fail_errno(err, "open the workbook");
    if (!buffer_ok(&book->scratch, err) || !buffer_ok(&book->escaped, err) ||
        !io_map(fd, &bytes, err))
        return false;
    pack_add(book->rendering->out, name, bytes);
    return true;
}

void book_free(struct book *book)
{
    lxw_workbook_free(TAKE(book->workbook));
    json_release(&book->sheet_names);
    buffer_free(&book->scratch);
    buffer_free(&book->escaped);
}

bool book_add_sheet(struct book *book, struct slice wanted, struct spot *out, struct error *err)
{
    static const struct naming naming = {.max_bytes = 31, .forbidden = "[]:*?/\\'", .joint = " "};
    struct short_name name;
    char header[64];

    if (!naming_pick(wanted, &naming, book->sheet_names, &name, err))
        return false;
    *out = (struct spot){.sheet = workbook_add_worksheet(book->workbook, name.text)};
    if (!out->sheet)
        return fail(err, "cannot add a sheet to the workbook");
    snprintf(header, sizeof header, "&C&B%s", book->rendering->marking);
    book_check(book, worksheet_set_header(out->sheet, header));
    book_check(book, worksheet_set_footer(out->sheet, "&CPage &P of &N"));
    worksheet_set_paper(out->sheet, 9); /* A4 */
    return true;
}

/* Excel reads _x0041_ as "A", unless its first character is itself written in that way. */
static bool starts_escape(struct slice text)
{
    if (text.len < strlen("_x0000_") || !slice_starts_with(text, SLICE("_x")))
        return false;
    for (size_t i = 2; i < 6; i++)
        if (!isxdigit(text.ptr[i]))
            return false;
    return text.ptr[6] == '_';
}

/* Appends as much of `text` as fits in `units`, and returns the rest. */
static struct slice add_escaped(struct buffer *out, struct slice text, size_t units)
{
    for (uint32_t code; text.len;) {
        struct slice rest = text;
        bool is_escape = text.ptr[0] == '_' && starts_escape(text);

        if (!utf8_take(&rest, &code))
            break;
        size_t cost = is_escape ? strlen("_x005F_") : code > 0xFFFF ? 2 : 1;

        if (cost > units)
            break;
        buffer_add(out, is_escape ? SLICE("_x005F_") : slice_head(text, text.len - rest.len));
        units -= cost;
        text = rest;
    }
    return text;
}

void book_text(struct book *book, struct spot *spot, struct slice text, enum style style)
{
    struct buffer *cell = &book->escaped;

    cell->len = 0;
    if (add_escaped(cell, text, CELL_MAX_UNITS).len) {
        cell->len = 0;
        add_escaped(cell, text, CELL_MAX_UNITS - CUT_NOTE_UNITS);
        buffer_printf(cell, "… [Cut short: too long for a cell. %s]",
                      full_data_hint(book->rendering));
        book->cut_cells++;
    }
    book_check(book, worksheet_write_string(spot->sheet, spot->row, spot->column++,
                                            buffer_text(cell), book->styles[style]));
}

void book_number(struct book *book, struct spot *spot, sum_t minor, unsigned scale, bool is_total)
{
    lxw_format **format = &book->numbers[is_total][scale];
    char pattern[32];
    double unit = 1;

    if (!book_holds(minor)) {
        book_text(book, spot, slice_text(spell_sum(minor, scale).text),
                  is_total ? STYLE_TOTAL : STYLE_TEXT_RIGHT);
        return;
    }
    if (!*format) {
        snprintf(pattern, sizeof pattern, "#,##0%.*s", scale ? (int)scale + 1 : 0, ".000000000000");
        *format = add_format(book, &(struct look){pattern, .bold = is_total, .ruled = is_total});
    }
    while (scale--)
        unit *= 10;
    book_check(book, worksheet_write_number(spot->sheet, spot->row, spot->column++,
                                            (double)minor / unit, *format));
}

void book_header(struct book *book, struct spot *spot, const json_t *columns)
{
    const json_t *column;
    size_t i;

    json_array_foreach (columns, i, column)
        book_text(book, spot, slice_text(json_get_text(column, "label")),
                  json_get_bool(column, "numeric") ? STYLE_HEADER_RIGHT : STYLE_HEADER);
    next_row(spot);
}
