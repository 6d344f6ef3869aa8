/* A CSV file or a workbook, a page of rows at a time. */
#include <inttypes.h>

#include "common/base/io.h"
#include "common/base/utf8.h"
#include "validators/preview/operations.h"
#include "validators/table/book.h"
#include "validators/table/csv.h"

/* A page ends early once it holds this much. Escaped, it still fits in a frame. */
#define PAGE_BYTES MIB
#define CUT_MARK "\u2026 (cut: see the file as text)"

struct grid {
    int64_t offset, total;
    size_t bytes;
    json_t *columns, *rows;
    const char *sheet; /* that is being read */
    bool failed;
};

static void grid_free(struct grid *grid)
{
    json_release(&grid->columns);
    json_release(&grid->rows);
}

static json_t *spell_row(struct grid *grid, const struct record *record)
{
    AUTO_BUFFER struct buffer text = buffer_new((size_t)8 * PREVIEW_TEXT_BYTES);
    size_t most = record->count * PREVIEW_TEXT_BYTES > PAGE_BYTES / 2
                      ? PAGE_BYTES / 2 / record->count
                      : PREVIEW_TEXT_BYTES;
    json_t *row = json_array();

    for (size_t i = 0; i < record->count; i++) {
        struct slice cell = record_note(record, i).merged_down ? SLICE("") : record->cells[i];
        struct slice shown = utf8_head(cell, most);

        buffer_clear(&text);
        utf8_add_visible(&text, shown);
        buffer_add_text(&text, shown.len < cell.len ? CUT_MARK : "");
        grid->bytes += text.len + sizeof "\"\"";
        grid->failed |= json_array_append_new(row, json_string(buffer_text(&text))) != 0;
    }
    return row;
}

/* Counts a row, and says whether it is on the page. */
static bool takes_next(struct grid *grid)
{
    size_t taken = json_array_size(grid->rows);

    return grid->total++ >= grid->offset && taken < PREVIEW_PAGE_ROWS &&
           (grid->bytes < PAGE_BYTES || taken == 0);
}

static bool answer(struct grid *grid, struct reply *reply, struct error *err)
{
    reply_data(reply, "columns", TAKE(grid->columns));
    reply_data(reply, "rows", TAKE(grid->rows));
    reply_data(reply, "total", json_integer(grid->total));
    return !grid->failed || fail_memory(err);
}

static bool add_row(void *context, const struct record *record)
{
    struct grid *grid = context;

    if (record->count == 0)
        return true;
    if (!grid->columns)
        grid->columns = spell_row(grid, record);
    else if (takes_next(grid))
        grid->failed |= json_array_append_new(grid->rows, spell_row(grid, record)) != 0;
    return true;
}

static bool note_width(void *context, const struct record *record)
{
    return (*(size_t *)context = record->count) == 0;
}

/* The one that splits the first row into the most cells. */
static bool choose_delimiter(struct text text, const struct limits *limits,
                             struct csv_dialect *dialect, struct error *err)
{
    size_t widest = 0;

    for (const char *delimiter = ",;\t|"; *delimiter; delimiter++) {
        struct csv_dialect candidate = {.delimiter = (uint8_t)*delimiter};
        struct flaw flaw = {0};
        size_t width = 0;

        if (!csv_read(text, candidate, limits, note_width, &width, &flaw, err))
            return false;
        if (width > widest) {
            widest = width;
            *dialect = candidate;
        }
    }
    return true;
}

bool preview_table(void *state, const struct request *request, struct reply *reply,
                   struct error *err)
{
    AUTO(grid_free)
    struct grid grid = {.offset = json_get_int(request->args, "offset"), .rows = json_array()};
    AUTO_BUFFER struct buffer storage = {0};
    struct csv_dialect dialect = {.delimiter = ','};
    struct flaw flaw = {0};
    struct text text = {0};
    struct slice utf8;

    (void)state;
    /* The reader wants a file. */
    if (!previewed_text(request, reply, &storage, &utf8, err) ||
        !request_file(request, "spare", &text.fd, err) || !io_write(text.fd, utf8, err))
        return false;
    text.end = utf8.len;
    if (!choose_delimiter(text, &request->limits, &dialect, err) ||
        !csv_read(text, dialect, &request->limits, add_row, &grid, &flaw, err))
        return false;
    return flaw.kind != FLAW_NONE || !grid.columns || answer(&grid, reply, err);
}

enum { PLACE_COLUMNS = 2, LETTERS = 26 };

/* A, B, ..., Z, AA, for 1, 2, ..., 26, 27. */
static json_t *column_letters(size_t number)
{
    char text[16] = "";
    size_t at = sizeof text - 1;

    for (; number; number = (number - 1) / LETTERS)
        text[--at] = (char)('A' + (number - 1) % LETTERS);
    return json_string(&text[at]);
}

static bool add_sheet_row(void *context, const struct record *record)
{
    struct record used = {
        .cells = record->cells, .count = record_used_width(record), .notes = record->notes};
    struct grid *grid = context;

    if (used.count == 0 || !takes_next(grid))
        return true;
    json_t *row = spell_row(grid, &used);

    grid->failed |= json_array_insert_new(row, 0, json_sprintf("%" PRIu64, record->line)) != 0;
    grid->failed |= json_array_insert_new(row, 0, json_visible(slice_text(grid->sheet), KIB)) != 0;
    grid->failed |= json_array_append_new(grid->rows, row) != 0;
    for (size_t i = json_array_size(grid->columns) - PLACE_COLUMNS; i < used.count; i++)
        grid->failed |= json_array_append_new(grid->columns, column_letters(i + 1)) != 0;
    return true;
}

/* Every visible sheet in turn, as one table. */
bool preview_workbook(void *state, const struct request *request, struct reply *reply,
                      struct error *err)
{
    AUTO(grid_free)
    struct grid grid = {.offset = json_get_int(request->args, "offset"),
                        .columns = json_pack("[ss]", "Sheet", "Row"),
                        .rows = json_array()};
    AUTO(book_free) struct book book = {&xlsx_format, .limits = &request->limits};
    struct flaw flaw = {0};
    struct slice bytes;

    (void)state;
    if (!previewed_bytes(request, reply, &bytes, err))
        return false;
    bool is_read = xlsx_format.open(&book, bytes, err);

    for (size_t i = 0; is_read && i < book.sheet_count; i++) {
        grid.sheet = book.sheets[i].name;
        is_read = book.sheets[i].is_hidden ||
                  (xlsx_format.read(&book, book.sheets[i].data, add_sheet_row, &grid, &flaw, err) &&
                   !flaw.kind);
    }
    return !is_read || answer(&grid, reply, err);
}
