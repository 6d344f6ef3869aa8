#include "validators/table/csv.h"

#include <csv.h>

#include "validators/table/split.h"

#define SPELL(number) #number
#define VERSION_TEXT(major, minor, release) SPELL(major) "." SPELL(minor) "." SPELL(release)
const char csv_library[] = "libcsv " VERSION_TEXT(CSV_MAJOR, CSV_MINOR, CSV_RELEASE);

enum { OPTIONS = CSV_STRICT_FINI | CSV_REPALL_NL, LONGEST_FOOTER = 16 * KIB };

struct reader {
    struct csv_dialect dialect;
    size_t max_cells, max_bytes;
    record_fn *each;
    void *context;
    struct splitter *splitter;
    struct slice *cells;
    struct record record;
    uint64_t line;
    bool after_cr, stopped, out_of_memory;
    struct flaw flaw;

    /* The row that libcsv is in the middle of. */
    struct csv_parser parser;
    bool in_row;
    uint64_t row_line, cell_line;
    bool stray_quote; /* inside the present quoted cell */
    struct buffer bytes;
    size_t count;
};

static void reader_free(struct reader *reader)
{
    csv_free(&reader->parser);
    buffer_free(&reader->bytes);
    free(reader->splitter);
    free(reader->cells);
}

static void stop(struct reader *reader, enum flaw_kind kind, uint64_t line)
{
    if (!reader->stopped)
        reader->flaw = (struct flaw){kind, line};
    reader->stopped = true;
}

static inline void deliver(struct reader *reader, uint64_t line, size_t count)
{
    struct record *record = &reader->record;
    bool drops_first = reader->dialect.has_margin && count > 1 && !cell_trim(reader->cells[0]).len;

    record->line = line;
    record->cells = reader->cells + drops_first;
    record->count = count - drops_first;
    reader->stopped = !reader->each(reader->context, record);
}

static void on_cell(void *bytes, size_t len, void *context)
{
    struct reader *reader = context;

    /* An unclosed quote that a later one seems to close would swallow the rows between them. */
    if (reader->stray_quote && reader->cell_line != reader->line)
        stop(reader, FLAW_OPEN_QUOTE, reader->cell_line);
    if (len > reader->max_bytes)
        stop(reader, FLAW_LONG_CELL, reader->cell_line);
    if (reader->count == reader->max_cells)
        stop(reader, FLAW_WIDE_ROW, reader->row_line);
    if (reader->stopped)
        return;
    buffer_add(&reader->bytes, slice_of(bytes, len));
    reader->cells[reader->count++].len = len;
    reader->cell_line = reader->line;
    reader->stray_quote = false;
}

static void on_row(int terminator, void *context)
{
    struct reader *reader = context;
    struct slice rest = buffer_slice(&reader->bytes);

    (void)terminator;
    for (size_t i = 0; i < reader->count; i++)
        if (!slice_take(&rest, reader->cells[i].len, &reader->cells[i]))
            reader->out_of_memory = reader->stopped = true;
    if (!reader->stopped)
        deliver(reader, reader->row_line, reader->count);
    buffer_clear(&reader->bytes);
    reader->count = 0;
    reader->in_row = false;
}

static size_t feed(struct reader *reader, struct slice bytes, bool strict)
{
    csv_set_opts(&reader->parser, strict ? OPTIONS | CSV_STRICT : OPTIONS);
    return csv_parse(&reader->parser, bytes.ptr, bytes.len, on_cell, on_row, reader);
}

/* libcsv is always strict at first, so that we learn of each stray quote. */
static void parse_line(struct reader *reader, struct slice line)
{
    while (!reader->stopped && (line = slice_skip(line, feed(reader, line, true))).len) {
        if (csv_error(&reader->parser) == CSV_EPARSE && !reader->dialect.forgiving)
            stop(reader, FLAW_STRAY_QUOTE, reader->cell_line);
        reader->stray_quote = reader->parser.quoted;
        if (csv_error(&reader->parser) != CSV_EPARSE ||
            feed(reader, slice_head(line, 1), false) < 1)
            reader->out_of_memory = reader->stopped = true;
        line = slice_skip(line, 1);
    }
    if (csv_get_buffer_size(&reader->parser) > reader->max_bytes + TEXT_BLOCK_BYTES)
        stop(reader, FLAW_LONG_CELL, reader->cell_line);
}

/* Hands libcsv one line, or as much of it as the block has. */
static void read_slowly(struct reader *reader)
{
    struct splitter *splitter = reader->splitter;
    const uint8_t *start = splitter->block + splitter->at;
    size_t len = strcspn((const char *)start, "\r\n");
    uint8_t last = start[len];
    bool completes_crlf = reader->after_cr && len == 0 && last == '\n';

    len += last != '\0';
    splitter->at += len;
    reader->after_cr = last == '\r';
    if (!reader->in_row) {
        if (completes_crlf)
            return;
        reader->in_row = true;
        reader->row_line = reader->cell_line = reader->line;
    }
    parse_line(reader, slice_of(start, len));
    reader->line += last != '\0' && !completes_crlf;
}

static void read_block(struct reader *reader)
{
    struct splitter *splitter = reader->splitter;
    size_t count;

    split_begin(splitter, reader->dialect.delimiter);
    while (splitter->at < splitter->len && !reader->stopped) {
        if (splitter->block[splitter->at] != '\n')
            reader->after_cr = false;
        if (!reader->in_row && !reader->after_cr && !reader->dialect.libcsv_only &&
            split_row(splitter, reader->max_cells, reader->max_bytes, reader->cells, &count))
            deliver(reader, reader->line++, count);
        else
            read_slowly(reader);
    }
}

static int is_padding(unsigned char byte)
{
    return byte == ' ' || byte == '\t';
}

static int is_never_padding(unsigned char byte)
{
    (void)byte;
    return 0;
}

bool csv_read(struct text text, struct csv_dialect dialect, const struct limits *limits,
              record_fn *each, void *context, struct flaw *flaw, struct error *err)
{
    AUTO(reader_free)
    struct reader reader = {
        .dialect = dialect,
        .max_cells = limits->table_columns,
        .max_bytes = limits->cell_bytes,
        .each = each,
        .context = context,
        .splitter = malloc(sizeof *reader.splitter),
        .cells = calloc(limits->table_columns, sizeof *reader.cells),
        .line = 1,
        .bytes = buffer_new(limits->worker_memory),
    };

    if (!reader.splitter || !reader.cells || csv_init(&reader.parser, OPTIONS) != 0)
        return fail_memory(err);
    csv_set_delim(&reader.parser, dialect.delimiter);
    csv_set_space_func(&reader.parser, dialect.forgiving ? is_padding : is_never_padding);
    csv_set_blk_size(&reader.parser, TEXT_BLOCK_BYTES / 2);
    while (!reader.stopped && text.offset < text.end) {
        enum flaw_kind after;

        if (!text_next(&text, reader.splitter->block, &reader.splitter->len, &after, err))
            return false;
        reader.record.damaged = text.damaged;
        reader.record.far_from_end = text.end - text.offset > LONGEST_FOOTER;
        read_block(&reader);
        if (after)
            stop(&reader, after, reader.line);
    }
    csv_set_opts(&reader.parser, OPTIONS | CSV_STRICT);
    if (!reader.stopped && csv_fini(&reader.parser, on_cell, on_row, &reader) != 0)
        stop(&reader, FLAW_OPEN_QUOTE, reader.cell_line);
    *flaw = reader.flaw;
    return !reader.out_of_memory || fail_memory(err);
}
