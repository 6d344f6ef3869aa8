/* XML Spreadsheet 2003, which ERP systems also name .xls. Only stored values are read. */
#include "validators/lib/archive/member.h"
#include "validators/table/grid.h"
#include "validators/table/text.h"
#include "validators/table/workbook_parts.h"

enum {
    SHEET_DEPTH = 2,
    STYLE_DEPTH = 3,
    ROW_DEPTH = 4,
    CELL_DEPTH = 5,
    DATA_DEPTH = 6,
    MAX_PLACE = 1 << 24,
    FIRST_OWN_FORMAT = 164
};

struct reader {
    struct book *book;
    json_t *styles; /* {ID: its position, which is also the id of its format} */
    struct grid *grid;
    uint32_t row, column, next_row, next_column;
    uint64_t style;
    enum { DATA_TEXT, DATA_NUMBER, DATA_MOMENT, DATA_BOOLEAN } kind;
    bool in_data, has_formula;
    struct buffer value, text;
};

static void reader_free(struct reader *reader)
{
    json_release(&reader->styles);
    buffer_free(&reader->value);
    buffer_free(&reader->text);
}

/* Leaves `*out` as it is if the attribute is missing. */
static bool read_count(const struct xml_element *element, const char *name, uint32_t *out,
                       struct error *err)
{
    struct slice text = xml_attribute(element, name);
    uint64_t count = *out;

    if ((text.len && !slice_to_u64(text, &count)) || count < *out || count > MAX_PLACE)
        return refuse(err, "its rows or cells are out of order");
    *out = (uint32_t)count;
    return true;
}

static bool begin_style(struct reader *reader, const struct xml_element *element, struct error *err)
{
    struct slice id = xml_attribute(element, "ID");

    reader->style = FIRST_OWN_FORMAT + json_object_size(reader->styles);
    if (!id.len || json_object_getn(reader->styles, (const char *)id.ptr, id.len))
        return refuse(err, "a style has no name of its own");
    json_t *position = json_integer((json_int_t)json_object_size(reader->styles) + 1);

    return (json_object_setn_new(reader->styles, (const char *)id.ptr, id.len, position) == 0 ||
            fail_memory(err)) &&
           cell_formats_add_style(reader->book->state, reader->style, err);
}

static bool begin_sheet(struct reader *reader, const struct xml_element *element, struct error *err)
{
    if (!(reader->grid = arena_alloc(&reader->book->arena, 1, sizeof *reader->grid)))
        return fail_memory(err);
    *reader->grid = grid_new(reader->book->limits);
    reader->next_row = 1;
    return book_add_sheet(reader->book, xml_attribute(element, "Name"), false, reader->grid, err);
}

static bool begin_row(struct reader *reader, const struct xml_element *element, struct error *err)
{
    uint32_t span = 0;

    if (!read_count(element, "Index", &reader->next_row, err) ||
        !read_count(element, "Span", &span, err))
        return false;
    reader->row = reader->next_row;
    reader->next_row += 1 + span;
    reader->next_column = 1;
    if (element_has_flag(element, "Hidden"))
        tally_add(&reader->grid->hidden_rows, reader->row, SLICE(""));
    return true;
}

static bool begin_cell(struct reader *reader, const struct xml_element *element, struct error *err)
{
    struct slice style = xml_attribute(element, "StyleID");
    uint32_t across = 0, down = 0;

    if (!read_count(element, "Index", &reader->next_column, err) ||
        !read_count(element, "MergeAcross", &across, err) ||
        !read_count(element, "MergeDown", &down, err))
        return false;
    reader->column = reader->next_column - 1;
    reader->next_column += 1 + across;
    reader->style = style.len ? (uint64_t)json_integer_value(json_object_getn(
                                    reader->styles, (const char *)style.ptr, style.len))
                              : 0;
    reader->has_formula = xml_attribute(element, "Formula").len;
    reader->kind = DATA_NUMBER;
    buffer_clear(&reader->value);
    return !(across || down) || grid_merge(reader->grid,
                                           (struct merge){reader->row, reader->row + down,
                                                          reader->column, reader->column + across},
                                           err);
}

static bool end_cell(struct reader *reader, struct error *err)
{
    struct slice value = buffer_slice(&reader->value);
    struct cell_note note = {.native = reader->kind != DATA_TEXT};

    buffer_clear(&reader->text);
    if (reader->value.failed)
        return refuse(err, "a cell is longer than the limit cellBytes");
    if (!value.len)
        buffer_add_text(&reader->text, reader->has_formula && reader->kind == DATA_NUMBER
                                           ? "#NOT-CALCULATED"
                                           : "");
    else if (reader->kind == DATA_BOOLEAN)
        buffer_add_text(&reader->text, slice_is(value, "0") ? "false" : "true");
    else if (reader->kind != DATA_NUMBER)
        text_add_cell(&reader->text, value);
    else if (!cell_formats_show(reader->book->state, slice_trim(value), reader->style,
                                &reader->text, &note))
        return refuse(err, "a number in row %u is malformed", reader->row);
    return buffer_ok(&reader->text, err) && grid_add(reader->grid, reader->row, reader->column,
                                                     buffer_slice(&reader->text), note, err);
}

static bool on_start(void *context, const struct xml_element *element, struct error *err)
{
    struct reader *reader = context;
    struct slice type = xml_attribute(element, "Type"), format = xml_attribute(element, "Format");

    if (element->depth == STYLE_DEPTH && element_is(element, "Style"))
        return begin_style(reader, element, err);
    /* A format with a name, such as Short Date or Standard, is no code. */
    if (element_is(element, "NumberFormat") && !reader->grid && format.len &&
        (memchr(format.ptr, '0', format.len) || memchr(format.ptr, '#', format.len)))
        cell_formats_define(reader->book->state, reader->style, format);
    if (element->depth == SHEET_DEPTH && element_is(element, "Worksheet"))
        return begin_sheet(reader, element, err);
    if (reader->grid && element->depth == ROW_DEPTH && element_is(element, "Row"))
        return begin_row(reader, element, err);
    if (reader->row && element->depth == CELL_DEPTH && element_is(element, "Cell"))
        return begin_cell(reader, element, err);
    if (element->depth == DATA_DEPTH && (reader->in_data = element_is(element, "Data")))
        reader->kind = slice_is(type, "Number")     ? DATA_NUMBER
                       : slice_is(type, "DateTime") ? DATA_MOMENT
                       : slice_is(type, "Boolean")  ? DATA_BOOLEAN
                                                    : DATA_TEXT;
    return true;
}

static bool on_text(void *context, struct slice text, struct error *err)
{
    struct reader *reader = context;

    if (reader->in_data)
        buffer_add(&reader->value, text);
    (void)err;
    return true;
}

static bool on_end(void *context, const struct xml_element *element, struct error *err)
{
    struct reader *reader = context;

    reader->in_data &= element->depth > DATA_DEPTH;
    if (element->depth == ROW_DEPTH)
        reader->row = 0;
    return !reader->row || element->depth != CELL_DEPTH || !element_is(element, "Cell") ||
           end_cell(reader, err);
}

static bool open_spreadsheet(struct book *book, struct slice text, struct error *err)
{
    static const struct xml_handlers handlers = {.start = on_start, .text = on_text, .end = on_end};
    AUTO(reader_free)
    struct reader reader = {book, json_object(), .value = buffer_new(book->limits->cell_bytes),
                            .text = buffer_new(book->limits->cell_bytes + KIB)};
    struct cell_formats *formats = NULL;
    struct slice declaration;

    /* The text is UTF-8 by now, whatever it declares. */
    text = slice_trim(text);
    if (slice_starts_with(text, SLICE("<?xml ")))
        slice_split(&text, '>', &declaration);
    if (!cell_formats_open(&formats, err))
        return false;
    book->state = formats;
    return cell_formats_add_style(formats, 0, err) &&
           xml_read(text, &handlers, &reader, book->limits->nesting, err);
}

static void close_spreadsheet(struct book *book)
{
    struct cell_formats *formats = book->state;

    cell_formats_free(&formats);
    for (size_t i = 0; i < book->sheet_count; i++)
        grid_free(book->sheets[i].data);
}

const struct book_format spreadsheet_xml_format = {"the XML workbook", open_spreadsheet, grid_read,
                                                   .close = close_spreadsheet};
