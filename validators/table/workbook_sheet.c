/* The rows of one sheet, as a stream. */
#include <inttypes.h>

#include "common/base/scan.h"
#include "validators/table/merges.h"
#include "validators/table/workbook_parts.h"

enum stored_as { STORED_NUMBER, STORED_SHARED, STORED_NATIVE, STORED_BOOLEAN, STORED_TEXT };

struct sheet_reader {
    struct workbook *workbook;
    struct tally *hidden_rows;
    struct merger merger;
    struct flaw flaw;
    bool stopped;

    uint64_t line;
    struct slice *cells; /* only their lengths, until the row ends */
    struct cell_note *notes;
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
        tally_add(reader->hidden_rows, line, SLICE(""));
    return gap.line == line || merger_add(&reader->merger, &gap) || stop(reader, FLAW_NONE, err);
}

static enum stored_as read_storage(struct slice type)
{
    static const char *const codes[] = {"n", "s", "d", "b"};

    for (enum stored_as i = 0; i < COUNT(codes); i++)
        if (!type.len || slice_is(type, codes[i]))
            return i;
    return STORED_TEXT;
}

/* From 1, for the letters of a reference such as AB12. 0 if it has none. */
static uint32_t take_column(struct slice *reference)
{
    struct slice letters = slice_head(scan_while(reference, is_letter), 4);
    uint32_t column = 0;

    for (size_t i = 0; i < letters.len; i++)
        column = column * 26 + (letters.ptr[i] & 0x1F);
    return column;
}

static bool begin_cell(struct sheet_reader *reader, const struct xml_element *element,
                       struct error *err)
{
    struct slice reference = xml_attribute(element, "r");
    size_t column = take_column(&reference);

    if (!column)
        column = reader->column + 1;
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

static bool add_value(struct sheet_reader *reader, struct slice value, struct cell_note *note)
{
    uint64_t index;

    note->native = reader->stored_as != STORED_SHARED && reader->stored_as != STORED_TEXT;
    switch (reader->stored_as) {
    case STORED_NUMBER:
        return cell_formats_show(reader->workbook->formats, value, reader->style, &reader->bytes,
                                 note);
    case STORED_SHARED:
        return slice_to_u64(value, &index) &&
               shared_strings_get(&reader->workbook->strings, index, &reader->bytes);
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
    struct cell_note note = {0};

    /* A program that writes workbooks may leave its formulas for Excel to work out. That is not
     * the same as an empty cell. */
    if (!value.len && reader->has_formula && reader->stored_as == STORED_NUMBER)
        buffer_add_text(&reader->bytes, "#NOT-CALCULATED");
    if (value.len && !add_value(reader, value, &note))
        return refuse(err, "a cell of row %" PRIu64 " is malformed", reader->line);
    if (reader->bytes.len == before) /* it only has a style */
        return buffer_ok(&reader->bytes, err);
    if (reader->column > reader->workbook->limits->table_columns)
        return stop(reader, FLAW_WIDE_ROW, err);
    for (; reader->count < reader->column; reader->count++) {
        reader->cells[reader->count].len = 0;
        reader->notes[reader->count] = (struct cell_note){0};
    }
    reader->cells[reader->count - 1].len = reader->bytes.len - before;
    reader->notes[reader->count - 1] = note;
    return buffer_ok(&reader->bytes, err);
}

static bool end_row(struct sheet_reader *reader, struct error *err)
{
    struct record record = {reader->line, reader->cells, reader->count, .notes = reader->notes};
    struct slice rest = buffer_slice(&reader->bytes);

    for (size_t i = 0; i < reader->count; i++)
        if (!slice_take(&rest, reader->cells[i].len, &reader->cells[i]))
            return fail_memory(err);
    reader->count = 0;
    return merger_add(&reader->merger, &record) || stop(reader, FLAW_NONE, err);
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
    free(reader->notes);
    merger_free(&reader->merger);
    buffer_free(&reader->bytes);
    buffer_free(&reader->value);
}

static bool on_merge(void *merges, const struct xml_element *element, struct error *err)
{
    struct slice last = xml_attribute(element, "ref"), first;
    uint64_t top, bottom;

    if (!element_is(element, "mergeCell") || !slice_split(&last, ':', &first))
        return true;
    uint32_t left = take_column(&first), right = take_column(&last);

    if (!left || !right || !slice_to_u64(first, &top) || !slice_to_u64(last, &bottom) ||
        (top | bottom) > UINT32_MAX)
        return refuse(err, "a merged cell is malformed");
    struct merge merge = {(uint32_t)top, (uint32_t)bottom, left - 1, right - 1};

    buffer_add(merges, slice_of(&merge, sizeof merge));
    return !((struct buffer *)merges)->failed || book_refuse_size(err);
}

/* The end of one piece of a part, and the next piece. */
struct merge_search {
    struct buffer window;
    bool may_have_merges;
};

static bool search_for_merges(void *context, struct slice piece, struct error *err)
{
    enum { OVERLAP = 8 };
    struct merge_search *search = context;
    struct buffer *window = &search->window;

    buffer_add(window, slice_head(piece, OVERLAP));
    search->may_have_merges =
        search->may_have_merges || slice_find(piece, SLICE("mergeCell")) != SLICE_NOWHERE ||
        slice_find(buffer_slice(window), SLICE("mergeCell")) != SLICE_NOWHERE ||
        (piece.len && memchr(piece.ptr, 0, piece.len)); /* UTF-16 */
    if (piece.len >= OVERLAP) {
        buffer_clear(window);
        buffer_add(window, slice_skip(piece, piece.len - OVERLAP));
    }
    search->may_have_merges |= window->failed;
    (void)err;
    return true;
}

/* Merged cells are listed after the rows. Most sheets have none, and a search for the word takes a
 * fraction of the time of a parse. */
static bool load_merges(const struct workbook *workbook, struct worksheet *sheet, struct error *err)
{
    static const struct xml_handlers handlers = {.start = on_merge};
    struct merge_search search = {.window = buffer_new(KIB)};
    bool is_read = zip_extract(sheet->part, search_for_merges, &search, err);

    buffer_free(&search.window);
    sheet->has_merges_loaded = true;
    return is_read && (!search.may_have_merges ||
                       workbook_parse(workbook, sheet->part, &handlers, &sheet->merges, err));
}

bool workbook_read(struct book *book, void *data, record_fn *each, void *context, struct flaw *flaw,
                   struct error *err)
{
    static const struct xml_handlers handlers = {.start = on_start, .text = on_text, .end = on_end};
    const struct limits *limits = book->limits;
    struct worksheet *sheet = data;
    AUTO(reader_free)
    struct sheet_reader reader = {
        .workbook = book->state,
        .hidden_rows = &book->hidden_rows,
        .merger = {.each = each, .context = context},
        .cells = calloc(limits->table_columns, sizeof *reader.cells),
        .notes = calloc(limits->table_columns, sizeof *reader.notes),
        .bytes = buffer_new(limits->worker_file_bytes),
        .value = buffer_new(limits->cell_bytes),
    };

    if (!reader.cells || !reader.notes)
        return fail_memory(err);
    book->hidden_rows = (struct tally){0};
    bool whole = (sheet->has_merges_loaded || load_merges(reader.workbook, sheet, err)) &&
                 merger_open(&sheet->merges, limits, &reader.merger, err) &&
                 workbook_parse(reader.workbook, sheet->part, &handlers, &reader, err);

    *flaw = reader.flaw;
    if (reader.merger.out_of_memory)
        return fail_memory(err);
    return whole || reader.stopped || fail_within(err, "the workbook cannot be read");
}
