/* Excel 97 to 2003 (MS-XLS, BIFF8). Only stored values are read.
 *
 * FreeXL is not used: it gives neither a cell's format nor merged cells nor a formula's value, and
 * without those a sheet is misread in silence. */
#include <stdio.h>

#include "common/base/utf8.h"
#include "validators/lib/archive/member.h"
#include "validators/table/cell_format.h"
#include "validators/table/compound.h"
#include "validators/table/grid.h"

enum {
    FORMULA = 0x06,
    END = 0x0A,
    DATE_1904 = 0x22,
    PASSWORD = 0x2F,
    CONTINUE = 0x3C,
    SHEET = 0x85,
    RK_ROW = 0xBD,
    RICH_LABEL = 0xD6,
    STYLE = 0xE0,
    MERGES = 0xE5,
    STRINGS = 0xFC,
    SHARED = 0xFD,
    NUMBER = 0x203,
    LABEL = 0x204,
    BOOLEAN = 0x205,
    FORMULA_TEXT = 0x207,
    ROW = 0x208,
    RK = 0x27E,
    FORMAT = 0x41E,
    BEGIN = 0x809,
};
enum { BIFF8 = 0x600, ROW_HIDDEN = 0x20, TEXT_WIDE = 1, TEXT_PHONETIC = 4, TEXT_RICH = 8 };

struct xls {
    struct buffer stream;
    struct cell_formats *formats;
    struct shared_strings strings;
    struct buffer text; /* of the present cell */
};

struct xls_sheet {
    uint64_t offset;
    bool is_loaded;
    struct grid grid;
};

/* A position in the records. A read past a record's end marks it, and gives zero. */
struct cursor {
    struct slice rest, body;
    uint64_t type;
    bool failed;
};

static bool next_record(struct cursor *cursor)
{
    uint64_t len;

    cursor->failed = cursor->failed || !slice_take_le(&cursor->rest, 2, &cursor->type) ||
                     !slice_take_le(&cursor->rest, 2, &len) ||
                     !slice_take(&cursor->rest, len, &cursor->body);
    return !cursor->failed;
}

/* Goes on into the next record, if this one is used up and that continues it. */
static bool refill(struct cursor *cursor)
{
    if (!cursor->body.len && !(next_record(cursor) && cursor->type == CONTINUE))
        cursor->failed = true;
    return !cursor->failed;
}

static uint64_t take(struct cursor *cursor, size_t width)
{
    uint64_t value = 0;

    cursor->failed |= !refill(cursor) || !slice_take_le(&cursor->body, width, &value);
    return value;
}

/* Each continuation says anew whether characters have one byte or two. */
static void take_characters(struct cursor *cursor, uint64_t count, bool is_wide, struct buffer *out)
{
    for (uint64_t high = 0; count && !cursor->failed; count--) {
        if (!cursor->body.len)
            is_wide = take(cursor, 1) & TEXT_WIDE;
        uint64_t unit = take(cursor, is_wide ? 2 : 1);
        bool is_high = unit >> 10 == 0xD800 >> 10, is_low = unit >> 10 == 0xDC00 >> 10;

        if (high && is_low)
            utf8_add(out, (uint32_t)(0x10000 + ((high & 0x3FF) << 10) + (unit & 0x3FF)));
        else if (high || is_low || (is_high && count == 1))
            utf8_add(out, 0xFFFD);
        if (unit && !is_high && !is_low)
            utf8_add(out, (uint32_t)unit);
        high = is_high ? unit : 0;
    }
}

static void take_string(struct cursor *cursor, size_t count_width, struct buffer *out)
{
    uint64_t count = take(cursor, count_width), flags = take(cursor, 1);
    uint64_t extra = flags & TEXT_RICH ? 4 * take(cursor, 2) : 0;

    extra += flags & TEXT_PHONETIC ? take(cursor, 4) : 0;
    take_characters(cursor, count, flags & TEXT_WIDE, out);
    while (extra && refill(cursor)) {
        size_t len = slice_head(cursor->body, extra).len;

        cursor->body = slice_skip(cursor->body, len);
        extra -= len;
    }
}

static bool read_strings(struct xls *xls, struct cursor *cursor, struct error *err)
{
    take(cursor, 4);
    for (uint64_t left = take(cursor, 4); left && !cursor->failed; left--) {
        take_string(cursor, 2, &xls->strings.text);
        if (!shared_strings_end(&xls->strings, err))
            return false;
    }
    return true;
}

static bool add_sheet(struct book *book, struct cursor *cursor, struct error *err)
{
    struct xls *xls = book->state;
    struct xls_sheet *sheet = arena_alloc(&book->arena, 1, sizeof *sheet);

    if (!sheet)
        return fail_memory(err);
    *sheet = (struct xls_sheet){take(cursor, 4), .grid = grid_new(book->limits)};
    bool is_hidden = take(cursor, 1) & 3, is_table = take(cursor, 1) == 0;

    take_string(cursor, 1, &xls->text);
    return !is_table || book_add_sheet(book, buffer_slice(&xls->text), is_hidden, sheet, err);
}

static bool read_global(struct book *book, struct cursor *cursor, struct error *err)
{
    struct xls *xls = book->state;
    uint64_t id;

    buffer_clear(&xls->text);
    switch (cursor->type) {
    case PASSWORD:
        return refuse(err, "it has a password. Save it without one");
    case DATE_1904:
        if (take(cursor, 2))
            cell_formats_use_1904(xls->formats);
        return true;
    case FORMAT:
        id = take(cursor, 2);
        take_string(cursor, 2, &xls->text);
        cell_formats_define(xls->formats, id, buffer_slice(&xls->text));
        return true;
    case STYLE:
        return cell_formats_add_style(xls->formats, take(cursor, 4) >> 16, err);
    case STRINGS:
        return read_strings(xls, cursor, err);
    case SHEET:
        return add_sheet(book, cursor, err);
    default:
        return true;
    }
}

static bool begin(struct cursor *cursor)
{
    return next_record(cursor) && cursor->type == BEGIN && take(cursor, 2) == BIFF8;
}

static bool open_xls(struct book *book, struct slice bytes, struct error *err)
{
    struct xls *xls = book->state = arena_alloc(&book->arena, 1, sizeof *xls);
    bool found;

    if (!xls)
        return fail_memory(err);
    *xls = (struct xls){buffer_new(bytes.len), NULL, shared_strings_new(book->limits),
                        buffer_new(MIB)};
    if (!cell_formats_open(&xls->formats, err) ||
        !compound_read(bytes, "Workbook", &xls->stream, &found, err))
        return false;
    struct cursor cursor = {.rest = buffer_slice(&xls->stream)};

    if (!found || !begin(&cursor))
        return refuse(err, "it has a password, or is older than Excel 97, or is another kind of "
                           "document. Save it as .xlsx or CSV, with no password");
    while (next_record(&cursor) && cursor.type != END)
        if (!read_global(book, &cursor, err))
            return false;
    return !cursor.failed || refuse(err, "it is cut short or damaged");
}

static double from_bits(uint64_t bits)
{
    double value;

    memcpy(&value, &bits, sizeof value);
    return value;
}

/* An integer or the top of a double, and perhaps in hundredths. */
static double from_rk(uint64_t rk)
{
    double value =
        rk & 2 ? (double)((int32_t)(uint32_t)rk >> 2) : from_bits((rk & ~UINT64_C(3)) << 32);

    return rk & 1 ? value / 100 : value;
}

static void show_number(struct xls *xls, struct cursor *cursor, double value, uint64_t style,
                        struct cell_note *note)
{
    char stored[32];

    snprintf(stored, sizeof stored, "%.17g", value);
    cursor->failed |= !cell_formats_show(xls->formats, slice_text(stored), style, &xls->text, note);
}

static void show_flag(struct xls *xls, uint64_t value, bool is_error, struct cell_note *note)
{
    enum { NOT_AVAILABLE = 0x2A };

    note->native = !is_error;
    if (is_error)
        buffer_add_text(&xls->text, value == NOT_AVAILABLE ? "#N/A" : "#ERROR!");
    else
        buffer_add_text(&xls->text, value ? "true" : "false");
}

/* A result that is no number is marked as a NaN would be. Text follows in a record of its own. */
static void show_formula(struct xls *xls, struct cursor *cursor, uint64_t style,
                         struct cell_note *note)
{
    enum { IS_TEXT, IS_BOOLEAN, IS_ERROR };
    uint64_t bits = take(cursor, 8), kind = bits & 0xFF;

    if (bits >> 48 != 0xFFFF) {
        show_number(xls, cursor, from_bits(bits), style, note);
    } else if (kind == IS_BOOLEAN || kind == IS_ERROR) {
        show_flag(xls, bits >> 16 & 0xFF, kind == IS_ERROR, note);
    } else if (kind == IS_TEXT) {
        while (next_record(cursor) && cursor->type != FORMULA_TEXT)
            cursor->failed = cursor->type == FORMULA || cursor->type == END;
        take_string(cursor, 2, &xls->text);
    }
}

static void show_cell(struct xls *xls, struct cursor *cursor, struct cell_note *note)
{
    uint64_t type = cursor->type, style = take(cursor, 2), flag;

    if (type == NUMBER) {
        show_number(xls, cursor, from_bits(take(cursor, 8)), style, note);
    } else if (type == RK || type == RK_ROW) {
        show_number(xls, cursor, from_rk(take(cursor, 4)), style, note);
    } else if (type == SHARED) {
        cursor->failed |= !shared_strings_get(&xls->strings, take(cursor, 4), &xls->text);
    } else if (type == BOOLEAN) {
        flag = take(cursor, 2);
        show_flag(xls, flag & 0xFF, flag >> 8, note);
    } else if (type == FORMULA) {
        show_formula(xls, cursor, style, note);
    } else {
        take_string(cursor, 2, &xls->text);
    }
}

static bool read_cells(struct xls *xls, struct cursor *cursor, struct grid *grid, struct error *err)
{
    uint32_t row = (uint32_t)take(cursor, 2) + 1, column = (uint32_t)take(cursor, 2);

    do {
        struct cell_note note = {0};

        buffer_clear(&xls->text);
        show_cell(xls, cursor, &note);
        if (!buffer_ok(&xls->text, err) ||
            !grid_add(grid, row, column++, buffer_slice(&xls->text), note, err))
            return false;
    } while (cursor->type == RK_ROW && cursor->body.len > 2 && !cursor->failed);
    return true;
}

static bool read_merges(struct cursor *cursor, struct grid *grid, struct error *err)
{
    for (uint64_t left = take(cursor, 2); left && !cursor->failed; left--) {
        uint64_t range = take(cursor, 8);
        struct merge merge = {(range & 0xFFFF) + 1, (range >> 16 & 0xFFFF) + 1,
                              range >> 32 & 0xFFFF, (uint32_t)(range >> 48)};

        if (!grid_merge(grid, merge, err))
            return false;
    }
    return true;
}

static bool read_record(struct xls *xls, struct cursor *cursor, struct grid *grid,
                        struct error *err)
{
    uint64_t row;

    switch (cursor->type) {
    case NUMBER:
    case RK:
    case RK_ROW:
    case SHARED:
    case LABEL:
    case RICH_LABEL:
    case BOOLEAN:
    case FORMULA:
        return read_cells(xls, cursor, grid, err);
    case MERGES:
        return read_merges(cursor, grid, err);
    case ROW:
        row = (take(cursor, 8) & 0xFFFF) + 1;
        if (take(cursor, 8) >> 32 & ROW_HIDDEN)
            tally_add(&grid->hidden_rows, row, SLICE(""));
        return true;
    case 0x02:
    case 0x03:
    case 0x04:
    case 0x05:
    case 0x206:
    case 0x406:
        return refuse(err,
                      "it has cells in a format older than Excel 97. Save it as .xlsx or CSV.");
    default:
        return true;
    }
}

/* A chart within the sheet has records of its own, between a BEGIN and an END. */
static bool load_sheet(struct xls *xls, struct xls_sheet *sheet, struct error *err)
{
    struct cursor cursor = {.rest = slice_skip(buffer_slice(&xls->stream), sheet->offset)};

    cursor.failed = !begin(&cursor);
    for (size_t depth = 1; depth && next_record(&cursor);) {
        depth += cursor.type == BEGIN;
        depth -= cursor.type == END;
        if (depth == 1 && !read_record(xls, &cursor, &sheet->grid, err))
            return false;
    }
    sheet->is_loaded = true;
    return !cursor.failed || refuse(err, "a sheet of the workbook is cut short or damaged.");
}

static bool read_xls(struct book *book, void *data, record_fn *each, void *context,
                     struct flaw *flaw, struct error *err)
{
    struct xls_sheet *sheet = data;

    return (sheet->is_loaded || load_sheet(book->state, sheet, err)) &&
           grid_read(book, &sheet->grid, each, context, flaw, err);
}

static void close_xls(struct book *book)
{
    struct xls *xls = book->state;

    for (size_t i = 0; i < book->sheet_count; i++)
        grid_free(&((struct xls_sheet *)book->sheets[i].data)->grid);
    if (!xls)
        return;
    buffer_free(&xls->stream);
    cell_formats_free(&xls->formats);
    shared_strings_free(&xls->strings);
    buffer_free(&xls->text);
}

const struct book_format xls_format = {"the .xls workbook", open_xls, read_xls, .close = close_xls};
