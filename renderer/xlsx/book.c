#include "renderer/xlsx/book.h"

#include <ctype.h>
#include <fcntl.h>
#include <stdio.h>

#include "common/base/io.h"
#include "common/base/utf8.h"
#include "renderer/naming.h"
#include "renderer/xlsx/drafts.h"

#define DRAFT_PATH "/tmp/report.xlsx" /* in the worker's own /tmp */

enum {
    FIXED_CREATION_TIME = 946684800, /* the library stamps the present unless told a time */
    CELL_MAX_UNITS = 32767,          /* of UTF-16 */
    CUT_NOTE_UNITS = 160,
    /* Up to here the workbook is held in memory, which lets it share repeated strings. */
    IN_MEMORY_CELLS = 100000,
    STREAMED_TABLES = 200, /* otherwise each sheet keeps a file open, and a worker has few */
    INK = 0x1B2430,
    SOFT = 0x566273,
    ACCENT = 0x1F3A5F,
    TINT = 0xF1F4F8,
    COMPUTED = 0x1558C0,
    COMPUTED_TINT = 0xE8F0FB,
    WARNING = 0x8A4B08,
    WARNING_TINT = 0xFDF2DC,
    JOBS = 0xB85C00,
};

static const struct look {
    struct pattern number_format;
    double size;
    lxw_color_t color, background;
    bool bold, italic, underlined, code, wrapped, right, left, ruled;
} looks[STYLE_COUNT] = {
    [STYLE_TEXT] = {.number_format = {"@"}},
    [STYLE_TEXT_RIGHT] = {.number_format = {"@"}, .right = true},
    [STYLE_WRAPPED] = {.wrapped = true},
    [STYLE_DATE] = {.number_format = {"yyyy\\-mm\\-dd"}, .left = true},
    [STYLE_TITLE] = {.size = 18, .color = ACCENT, .bold = true, .wrapped = true},
    [STYLE_MARKING] = {.color = WARNING, .bold = true},
    [STYLE_HEADING] = {.size = 13, .color = INK, .bold = true, .wrapped = true},
    [STYLE_LABEL] = {.bold = true, .wrapped = true},
    [STYLE_HEADER] = {.color = LXW_COLOR_WHITE,
                      .background = ACCENT,
                      .bold = true,
                      .wrapped = true},
    [STYLE_HEADER_RIGHT] = {.color = LXW_COLOR_WHITE,
                            .background = ACCENT,
                            .bold = true,
                            .wrapped = true,
                            .right = true},
    [STYLE_TOTAL] = {.bold = true, .ruled = true},
    [STYLE_SUBTOTAL] = {.background = TINT, .bold = true},
    [STYLE_CODE] = {.size = 10, .code = true, .wrapped = true},
    [STYLE_CAPTION] = {.size = 12, .color = INK, .bold = true, .wrapped = true},
    [STYLE_NOTE] = {.size = 10, .color = SOFT, .wrapped = true},
    [STYLE_ORIGIN] = {.size = 9, .color = ACCENT, .background = COMPUTED_TINT},
    [STYLE_ORIGIN_JOBS] = {.size = 9, .color = WARNING, .background = WARNING_TINT},
    [STYLE_WARNING] = {.color = WARNING, .background = WARNING_TINT, .bold = true, .wrapped = true},
    [STYLE_PANEL] = {.size = 10, .background = TINT, .wrapped = true},
    [STYLE_PANEL_HEADING] = {.size = 12, .color = ACCENT, .background = TINT, .bold = true},
    [STYLE_PANEL_LABEL] = {.size = 10, .background = TINT, .bold = true, .wrapped = true},
    [STYLE_QUERY] = {.size = 9, .background = TINT, .code = true, .wrapped = true},
};

struct pattern book_pattern(const struct column *column, unsigned decimals)
{
    const char *currency = column->display->currency;
    struct pattern pattern = {"General"};

    if (column->is_quantity)
        snprintf(pattern.text, sizeof pattern.text, "%s%s%s#,##0%.*s%s", currency ? "\"" : "",
                 currency ? currency : "",
                 !currency                                  ? ""
                 : strlen(currency) == 3 && currency[0] > 0 ? " \""
                                                            : "\"",
                 decimals ? (int)decimals + 1 : 0, ".000000000000",
                 column->display->format == FORMAT_PERCENT ? "%" : "");
    else if (column->field->type == FIELD_INTEGER)
        snprintf(pattern.text, sizeof pattern.text, "0");
    return pattern;
}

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
    if (look->number_format.text[0])
        format_set_num_format(format, look->number_format.text);
    if (look->size > 0)
        format_set_font_size(format, look->size);
    if (look->color)
        format_set_font_color(format, look->color);
    if (look->background)
        format_set_bg_color(format, look->background);
    if (look->bold)
        format_set_bold(format);
    if (look->italic)
        format_set_italic(format);
    if (look->underlined)
        format_set_underline(format, LXW_UNDERLINE_SINGLE_ACCOUNTING);
    if (look->code)
        format_set_font_name(format, "Consolas");
    if (look->wrapped)
        format_set_text_wrap(format);
    if (look->right || look->left)
        format_set_align(format, look->right ? LXW_ALIGN_RIGHT : LXW_ALIGN_LEFT);
    if (look->ruled)
        format_set_top(format, LXW_BORDER_THIN);
    return format;
}

/* What a format that is made on demand is known by. */
struct made_format {
    const void *source; /* a column's display, or a style's look */
    unsigned variant;
    lxw_format *format;
};

static lxw_format *find_format(const struct book *book, const void *source, unsigned variant)
{
    const struct made_format *all = (const struct made_format *)book->formats.ptr;

    for (size_t i = 0; i < book->formats.len / sizeof *all; i++)
        if (all[i].source == source && all[i].variant == variant)
            return all[i].format;
    return NULL;
}

static lxw_format *keep_format(struct book *book, const void *source, unsigned variant,
                               const struct look *look)
{
    struct made_format made = {source, variant, add_format(book, look)};

    buffer_add(&book->formats, slice_of(&made, sizeof made));
    return made.format;
}

lxw_format *book_number_format(struct book *book, const struct column *column, enum line_role role)
{
    const struct display *display = column->display;
    const void *source = display->currency || display->format == FORMAT_PERCENT ? display : NULL;
    unsigned variant = column->decimals << 4 | (unsigned)column->is_quantity << 3 |
                       (unsigned)(column->field->type == FIELD_INTEGER) << 2 | role;
    lxw_format *format = find_format(book, source, variant);

    if (format)
        return format;
    return keep_format(book, source, variant,
                       &(struct look){book_pattern(column, column->decimals),
                                      .background = role == LINE_SUBTOTAL ? TINT : 0,
                                      .bold = role != LINE_ROW, .ruled = role == LINE_TOTAL});
}

static lxw_format *run_format(struct book *book, const struct run *run, enum style style)
{
    unsigned variant =
        run->mark << 3 | (unsigned)run->is_bold << 2 | (unsigned)run->is_italic << 1 | run->is_code;
    lxw_format *format = find_format(book, &looks[style], variant);
    struct look look = looks[style];

    look.bold |= run->is_bold || run->mark;
    look.italic = run->is_italic;
    look.code |= run->is_code;
    look.underlined = run->mark == MARK_JOBS;
    if (run->mark)
        look.color = run->mark == MARK_JOBS ? JOBS : COMPUTED;
    return format ? format : keep_format(book, &looks[style], variant, &look);
}

uint64_t book_cells(const struct rendering *rendering)
{
    uint64_t cells = 0;

    for (size_t i = 0; i < rendering->tables.count; i++)
        cells += rendering->tables.at[i].row_count * rendering->tables.at[i].schema->field_count;
    return cells;
}

bool book_open(struct book *book, const struct rendering *rendering, struct error *err)
{
    lxw_doc_properties properties = {
        .title = (char *)rendering->document.title,
        .category = (char *)rendering->document.classification,
        .created = FIXED_CREATION_TIME,
    };
    bool streamed =
        book_cells(rendering) > IN_MEMORY_CELLS && rendering->tables.count <= STREAMED_TABLES;

    *book = (struct book){
        .rendering = rendering,
        .workbook =
            workbook_new_opt(DRAFT_PATH, &(lxw_workbook_options){.constant_memory = streamed}),
        .sheet_names = json_pack("{sb}", "history", true), /* Excel keeps this name for itself */
        .formats = buffer_new(SPELL_MAX_BYTES),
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
    if (book->failure == LXW_ERROR_MEMORY_MALLOC_FAILED || (book->failure && errno == ENOSPC))
        return fail_memory(err);
    if (book->failure)
        return fail(err, "cannot write the workbook: %s", lxw_strerror(book->failure));
    if (!drafts_ok(err))
        return false;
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
    buffer_free(&book->formats);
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
                      full_data_hint(book->rendering->policy));
        book->cut_cells++;
    }
    book_check(book, worksheet_write_string(spot->sheet, spot->row, spot->column++,
                                            buffer_text(cell), book->styles[style]));
}

/* The library wants two fragments at least, so a lone one gives its look to the cell. */
void book_fragments(struct book *book, struct spot *spot, const struct fragment *fragments,
                    size_t count, enum style style)
{
    AUTO_ARENA struct arena arena = {0};
    lxw_rich_string_tuple *tuples = arena_alloc(&arena, count, sizeof *tuples);
    lxw_rich_string_tuple **list = arena_alloc(&arena, count + 1, sizeof(lxw_rich_string_tuple *));
    size_t made = 0;

    for (; tuples && list && made < count; made++) {
        book->escaped.len = 0;
        add_escaped(&book->escaped, fragments[made].text, CELL_MAX_UNITS);
        tuples[made] = (lxw_rich_string_tuple){run_format(book, fragments[made].run, style),
                                               arena_copy(&arena, buffer_slice(&book->escaped))};
        if (!tuples[made].string)
            break;
        list[made] = &tuples[made];
    }
    if (made < count)
        book_check(book, LXW_ERROR_MEMORY_MALLOC_FAILED);
    else if (count == 1)
        book_check(book, worksheet_write_string(spot->sheet, spot->row, spot->column,
                                                tuples->string, tuples->format));
    else if (count)
        book_check(book, worksheet_write_rich_string(spot->sheet, spot->row, spot->column, list,
                                                     book->styles[style]));
    spot->column++;
}
