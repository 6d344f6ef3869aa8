/* The rows of one sheet, as a stream. */
#include <inttypes.h>

#include "common/base/scan.h"
#include "validators/table/workbook_parts.h"

enum stored_as { STORED_NUMBER, STORED_SHARED, STORED_NATIVE, STORED_BOOLEAN, STORED_TEXT };

struct sheet_reader {
    struct workbook *workbook;
    record_fn *each;
    void *context;
    struct flaw flaw;
    bool stopped;

    uint64_t line;
    struct slice *cells; /* only their lengths, until the row ends */
    bool *native;
    size_t count;
    struct buffer bytes;

    size_t column; /* from 1 */
    enum stored_as stored_as;
    uint64_t style;
    struct buffer value;
    bool in_value, in_guide, has_formula;
};

/* The XML reader stops only at a failure, so this is one that workbook_read forgives. */
static bool stop(struct sheet_reader *reader, enum flaw_kind kind, struct error *err)
{
    reader->flaw = (struct flaw){kind, reader->line};
    reader->stopped = true;
    return fail(err, "stopped");
}

static bool begin_row(struct sheet_reader *reader, const struct xml_element *element,
                      struct error *err)
{
    struct slice number = xml_attribute(element, "r");
    uint64_t line = reader->line + 1;

    if (number.len && (!slice_to_u64(number, &line) || line <= reader->line || line > UINT32_MAX))
        return refuse(err, "the rows after row %" PRIu64 " are out of order", reader->line);
    struct record gap = {.line = reader->line + 1};

    reader->line = line;
    reader->count = reader->column = 0;
    buffer_clear(&reader->bytes);
    if (element_has_flag(element, "hidden"))
        tally_add(&reader->workbook->hidden_rows, line, SLICE(""));
    return gap.line == line || reader->each(reader->context, &gap) || stop(reader, FLAW_NONE, err);
}

static enum stored_as read_storage(struct slice type)
{
    static const char *const codes[] = {"n", "s", "d", "b"};

    for (enum stored_as i = 0; i < COUNT(codes); i++)
        if (!type.len || slice_is(type, codes[i]))
            return i;
    return STORED_TEXT;
}

static bool begin_cell(struct sheet_reader *reader, const struct xml_element *element,
                       struct error *err)
{
    struct slice reference = xml_attribute(element, "r");
    struct slice letters = slice_head(scan_while(&reference, is_letter), 4);
    size_t column = letters.len ? 0 : reader->column + 1;

    for (size_t i = 0; i < letters.len; i++)
        column = column * 26 + (letters.ptr[i] & 0x1F);
    if (column <= reader->column)
        return refuse(err, "the cells of row %" PRIu64 " are out of order", reader->line);
    reader->column = column;
    reader->stored_as = read_storage(xml_attribute(element, "t"));
    if (!slice_to_u64(xml_attribute(element, "s"), &reader->style))
        reader->style = 0;
    reader->has_formula = false;
    buffer_clear(&reader->value);
    return true;
}

static bool add_shared(const struct workbook *workbook, struct slice value, struct buffer *out)
{
    const size_t *ends = (const size_t *)workbook->string_ends.ptr;
    uint64_t index;

    if (!slice_to_u64(value, &index) || index >= workbook->string_ends.len / sizeof *ends)
        return false;
    buffer_add(out, slice_skip(slice_head(buffer_slice(&workbook->strings), ends[index]),
                               index ? ends[index - 1] : 0));
    return true;
}

static bool add_value(struct sheet_reader *reader, struct slice value)
{
    switch (reader->stored_as) {
    case STORED_NUMBER:
        return workbook_show_number(reader->workbook, value, reader->style, &reader->bytes);
    case STORED_SHARED:
        return add_shared(reader->workbook, value, &reader->bytes);
    case STORED_BOOLEAN:
        buffer_add_text(&reader->bytes, slice_is(value, "0") ? "false" : "true");
        return true;
    default:
        workbook_unescape(value, &reader->bytes);
        return true;
    }
}

static bool end_cell(struct sheet_reader *reader, struct error *err)
{
    struct slice value = buffer_slice(&reader->value);
    size_t before = reader->bytes.len;

    /* A program that writes workbooks may leave its formulas for Excel to work out. That is not
     * the same as an empty cell. */
    if (!value.len && reader->has_formula && reader->stored_as == STORED_NUMBER)
        buffer_add_text(&reader->bytes, "#NOT-CALCULATED");
    if (value.len && !add_value(reader, value))
        return refuse(err, "a cell of row %" PRIu64 " is malformed", reader->line);
    if (reader->bytes.len == before) /* it only has a style */
        return buffer_ok(&reader->bytes, err);
    if (reader->column > reader->workbook->limits->table_columns)
        return stop(reader, FLAW_WIDE_ROW, err);
    for (; reader->count < reader->column; reader->count++) {
        reader->cells[reader->count].len = 0;
        reader->native[reader->count] = false;
    }
    reader->cells[reader->count - 1].len = reader->bytes.len - before;
    reader->native[reader->count - 1] =
        reader->stored_as != STORED_SHARED && reader->stored_as != STORED_TEXT;
    return buffer_ok(&reader->bytes, err);
}

static bool end_row(struct sheet_reader *reader, struct error *err)
{
    struct record record = {reader->line, reader->cells, reader->count, .native = reader->native};
    struct slice rest = buffer_slice(&reader->bytes);

    for (size_t i = 0; i < reader->count; i++)
        if (!slice_take(&rest, reader->cells[i].len, &reader->cells[i]))
            return fail_memory(err);
    reader->count = 0;
    return reader->each(reader->context, &record) || stop(reader, FLAW_NONE, err);
}

enum { ROW_DEPTH = 3, CELL_DEPTH = 4 };

static bool on_start(void *context, const struct xml_element *element, struct error *err)
{
    struct sheet_reader *reader = context;

    if (element->depth == ROW_DEPTH && element_is(element, "row"))
        return begin_row(reader, element, err);
    if (element->depth == CELL_DEPTH && element_is(element, "c"))
        return begin_cell(reader, element, err);
    reader->in_guide |= element_is(element, "rPh");
    reader->has_formula |= element_is(element, "f");
    reader->in_value = element_is(element, "v") || (element_is(element, "t") && !reader->in_guide);
    return true;
}

static bool on_text(void *context, struct slice text, struct error *err)
{
    struct sheet_reader *reader = context;

    if (reader->in_value)
        buffer_add(&reader->value, text);
    return !reader->value.failed || stop(reader, FLAW_LONG_CELL, err);
}

static bool on_end(void *context, const struct xml_element *element, struct error *err)
{
    struct sheet_reader *reader = context;

    reader->in_value = false;
    reader->in_guide &= !element_is(element, "rPh");
    if (element->depth == CELL_DEPTH && element_is(element, "c"))
        return end_cell(reader, err);
    return element->depth != ROW_DEPTH || !element_is(element, "row") || end_row(reader, err);
}

static void reader_free(struct sheet_reader *reader)
{
    free(reader->cells);
    free(reader->native);
    buffer_free(&reader->bytes);
    buffer_free(&reader->value);
}

bool workbook_read(struct workbook *workbook, size_t view, record_fn *each, void *context,
                   struct flaw *flaw, struct error *err)
{
    static const struct xml_handlers handlers = {.start = on_start, .text = on_text, .end = on_end};
    const struct limits *limits = workbook->limits;
    const struct sheet *sheets = (const struct sheet *)workbook->sheets.ptr;
    AUTO(reader_free)
    struct sheet_reader reader = {
        .workbook = workbook,
        .each = each,
        .context = context,
        .cells = calloc(limits->table_columns, sizeof *reader.cells),
        .native = calloc(limits->table_columns, sizeof *reader.native),
        .bytes = buffer_new(limits->worker_memory / 4),
        .value = buffer_new(limits->cell_bytes),
    };

    if (!reader.cells || !reader.native)
        return fail_memory(err);
    workbook->hidden_rows = (struct tally){0};
    bool whole = workbook_parse(workbook, sheets[view].part, &handlers, &reader, err);

    *flaw = reader.flaw;
    return whole || reader.stopped;
}
