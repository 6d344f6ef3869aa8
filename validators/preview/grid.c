/* A CSV file, a page of rows at a time. One that does not read as a table is shown as text. */
#include "base/io.h"
#include "base/utf8.h"
#include "validators/preview/operations.h"
#include "validators/table/csv.h"

/* A page ends early once it holds this much. Escaped, it still fits in a frame. */
#define PAGE_BYTES MIB
#define CUT_MARK "\u2026 (cut: see the file as text)"

struct grid {
    int64_t offset, total;
    size_t bytes;
    json_t *columns, *rows;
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
        struct slice shown = utf8_head(record->cells[i], most);

        buffer_clear(&text);
        utf8_add_visible(&text, shown);
        buffer_add_text(&text, shown.len < record->cells[i].len ? CUT_MARK : "");
        grid->bytes += text.len + sizeof "\"\"";
        grid->failed |= json_array_append_new(row, json_string(buffer_text(&text))) != 0;
    }
    return row;
}

static bool add_row(void *context, const struct record *record)
{
    struct grid *grid = context;

    if (record->count == 0)
        return true;
    if (!grid->columns)
        grid->columns = spell_row(grid, record);
    else if (grid->total++ >= grid->offset && json_array_size(grid->rows) < PREVIEW_PAGE_ROWS &&
             (grid->bytes < PAGE_BYTES || json_array_size(grid->rows) == 0))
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
        struct csv_dialect trial = {.delimiter = (uint8_t)*delimiter};
        struct flaw flaw = {0};
        size_t width = 0;

        if (!csv_read(text, trial, limits, note_width, &width, &flaw, err))
            return false;
        if (width > widest) {
            widest = width;
            *dialect = trial;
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

    /* The reader wants a file. */
    if (!previewed_text(request, reply, &storage, &utf8, err) ||
        !request_file(request, "spare", &text.fd, err) || !io_write(text.fd, utf8, err))
        return false;
    text.end = utf8.len;
    if (!choose_delimiter(text, &request->limits, &dialect, err) ||
        !csv_read(text, dialect, &request->limits, add_row, &grid, &flaw, err))
        return false;
    if (flaw.kind != FLAW_NONE || !grid.columns)
        return preview_text(state, request, reply, err);
    reply_data(reply, "columns", TAKE(grid.columns));
    reply_data(reply, "rows", TAKE(grid.rows));
    reply_data(reply, "total", json_integer(grid.total));
    return !grid.failed || fail_memory(err);
}
