/* JSON and JSON Lines. A table is a list of records, at the top or under a key, or one record on
 * each line. A record is an object, whose keys are the headings, or a list of cells.
 *
 * The text is walked once for the tables and their keys, and again for each reading. */
#include <inttypes.h>

#include "validators/lib/archive/member.h"
#include "validators/lib/json/walk.h"
#include "validators/table/book.h"
#include "validators/table/text.h"

enum { MAX_DEPTH = 128, MAX_PATH = 1024 };

struct json_table {
    struct slice text; /* from its first record */
    uint64_t line;
    bool is_list;    /* its records are within brackets, and not just one after another */
    json_t *columns; /* {heading: position}, in order */
};

struct place {
    size_t offset, len;
    bool is_set;
};

/* A walk over the records of one table. With no `each`, it gathers the headings. */
struct reader {
    struct book *book;
    struct json_table *table;
    struct json_walk walk;
    record_fn *each;
    void *context;
    struct flaw flaw;
    bool stopped;

    size_t depth, record_depth, list_depth; /* `list_depth` is that of a list in a cell, or 0 */
    struct slice list_start;
    struct buffer path, room;
    size_t path_ends[MAX_DEPTH + 2];
    bool has_objects, has_lists, in_object;

    struct record record;
    struct place *places;
    struct slice *cells;
    struct cell_note *notes;
    struct buffer bytes;
};

static void reader_free(struct reader *reader)
{
    buffer_free(&reader->path);
    buffer_free(&reader->room);
    buffer_free(&reader->bytes);
    free(reader->places);
    free(reader->cells);
    free(reader->notes);
}

/* The walk stops only at a failure, so this is one that read_json forgives. */
static bool stop(struct reader *reader, enum flaw_kind kind, struct error *err)
{
    reader->flaw = (struct flaw){kind, reader->record.line};
    reader->stopped = true;
    return fail(err, "stopped");
}

static void add_string(struct reader *reader, struct slice string, struct buffer *out)
{
    struct slice piece;

    while (string.len) {
        bool is_text = json_take_characters(&string, &reader->room, &piece) && piece.ptr[0];

        reader->record.damaged |= !is_text;
        text_add_cell(out, is_text ? piece : SLICE(TEXT_BAD_CHARACTER));
    }
}

/* The key of a nested object's member is its path: amount.value. */
static bool enter(struct reader *reader, const struct json_token *token, struct error *err)
{
    reader->path_ends[reader->depth++] = reader->path.len;
    if (token->has_key && !reader->list_depth) {
        buffer_add_text(&reader->path, reader->path.len ? "." : "");
        add_string(reader, token->key, &reader->path);
    }
    return !reader->path.failed || refuse(err, "a key is longer than %d bytes", MAX_PATH);
}

static void leave(struct reader *reader)
{
    reader->path.len = reader->path_ends[--reader->depth];
}

static const json_t *known_column(struct reader *reader)
{
    return json_object_get(reader->table->columns, buffer_text(&reader->path));
}

static bool find_column(struct reader *reader, size_t *at, struct error *err)
{
    json_t *columns = reader->table->columns;
    const json_t *known = reader->in_object ? known_column(reader) : NULL;

    *at = known               ? (size_t)json_integer_value(known)
          : reader->in_object ? json_object_size(columns)
                              : reader->record.count;
    if (*at >= reader->book->limits->table_columns)
        return refuse(err, "a table has more than %zu columns (the limit tableColumns)", *at);
    return known || !reader->in_object ||
           json_put(columns, buffer_text(&reader->path), json_integer((json_int_t)*at), err);
}

static bool add_cell(struct reader *reader, enum value_type type, struct slice text,
                     struct error *err)
{
    size_t at, start = reader->bytes.len;

    if (!find_column(reader, &at, err))
        return false;
    for (; reader->record.count <= at; reader->record.count++) {
        reader->places[reader->record.count] = (struct place){0};
        reader->notes[reader->record.count] = (struct cell_note){0};
    }
    if (reader->places[at].is_set)
        return refuse(err, "the record on line %" PRIu64 " has a key twice", reader->walk.line);
    if (reader->each && type == VALUE_STRING)
        add_string(reader, text, &reader->bytes);
    else if (reader->each && type != VALUE_NULL)
        text_add_cell(&reader->bytes, text);
    reader->places[at] = (struct place){start, reader->bytes.len - start, true};
    reader->notes[at].native = type == VALUE_NUMBER || type == VALUE_BOOLEAN;
    if (reader->places[at].len > reader->book->limits->cell_bytes)
        return stop(reader, FLAW_LONG_CELL, err);
    return !reader->bytes.failed || book_refuse_size(err);
}

static bool begin_record(struct reader *reader, const struct json_token *token, struct error *err)
{
    reader->in_object = token->type == VALUE_OBJECT;
    reader->has_objects |= reader->in_object;
    reader->has_lists |= !reader->in_object && token->type != VALUE_NULL;
    reader->record.line++;
    reader->record.count = 0;
    buffer_clear(&reader->bytes);
    if (reader->has_objects && reader->has_lists)
        return refuse(err, "the record on line %" PRIu64 " is of another kind than the one before",
                      reader->walk.line);
    return token->type >= VALUE_ARRAY || add_cell(reader, token->type, token->text, err);
}

static bool on_open(void *context, const struct json_token *token, struct error *err)
{
    struct reader *reader = context;

    if (!enter(reader, token, err))
        return false;
    if (reader->depth < reader->record_depth || reader->list_depth)
        return true;
    if (reader->depth == reader->record_depth)
        return begin_record(reader, token, err);
    if (token->type < VALUE_ARRAY)
        return add_cell(reader, token->type, token->text, err);
    /* Where other records have a value, an object must not pass for a blank. */
    if (token->type == VALUE_OBJECT && reader->in_object)
        return !reader->each || !known_column(reader) ||
               add_cell(reader, VALUE_OBJECT, SLICE("{…}"), err);
    reader->list_depth = reader->depth;
    reader->list_start = slice_of(reader->walk.rest.ptr - 1, reader->walk.rest.len + 1);
    return true;
}

static bool deliver(struct reader *reader, struct error *err)
{
    for (size_t at = 0; at < reader->record.count; at++)
        reader->cells[at] =
            slice_head(slice_skip(buffer_slice(&reader->bytes), reader->places[at].offset),
                       reader->places[at].len);
    return reader->each(reader->context, &reader->record) || stop(reader, FLAW_NONE, err);
}

/* A list in a cell is kept as its JSON. */
static bool on_close(void *context, struct error *err)
{
    struct reader *reader = context;
    bool done = true;

    if (reader->depth == reader->list_depth) {
        reader->list_depth = 0;
        done = add_cell(
            reader, VALUE_ARRAY,
            slice_head(reader->list_start, reader->list_start.len - reader->walk.rest.len), err);
    } else if (reader->depth == reader->record_depth && reader->each) {
        done = deliver(reader, err);
    }
    leave(reader);
    return done;
}

static bool deliver_headings(struct reader *reader, struct error *err)
{
    const char *heading;
    json_t *at;

    json_object_foreach (reader->table->columns, heading, at)
        reader->cells[reader->record.count++] = slice_text(heading);
    reader->record.line = reader->record.count > 0;
    return !reader->record.count || reader->each(reader->context, &reader->record) ||
           stop(reader, FLAW_NONE, err);
}

static struct reader reader_new(struct book *book, struct slice text, uint64_t line)
{
    uint64_t depth = book->limits->nesting < MAX_DEPTH ? book->limits->nesting : MAX_DEPTH;

    return (struct reader){.book = book,
                           .walk = {.rest = text, .line = line, .max_depth = depth},
                           .path = buffer_new(MAX_PATH),
                           .room = buffer_new(KIB),
                           .bytes = buffer_new(book->limits->worker_file_bytes)};
}

static bool read_json(struct book *book, void *sheet, record_fn *each, void *context,
                      struct flaw *flaw, struct error *err)
{
    struct json_table *table = sheet;
    AUTO(reader_free) struct reader reader = reader_new(book, table->text, table->line);
    size_t width = book->limits->table_columns;

    reader.table = table;
    reader.each = each;
    reader.context = context;
    reader.record_depth = 1 + table->is_list;
    reader.walk.open = on_open;
    reader.walk.close = on_close;
    reader.walk.context = &reader;
    reader.places = calloc(width, sizeof *reader.places);
    reader.cells = calloc(width, sizeof *reader.cells);
    reader.notes = calloc(width, sizeof *reader.notes);
    if (!reader.places || !reader.cells || !reader.notes)
        return fail_memory(err);
    reader.record =
        (struct record){.cells = reader.cells, .notes = reader.notes, .damaged = book->damaged};
    bool whole = !each || deliver_headings(&reader, err);

    do
        whole = whole && json_walk_value(&reader.walk, err);
    while (whole && !table->is_list && json_walk_has_more(&reader.walk));
    *flaw = reader.flaw;
    return whole || reader.stopped;
}

static bool add_table(struct book *book, struct slice name, struct json_table found,
                      struct error *err)
{
    struct json_table *table = arena_alloc(&book->arena, 1, sizeof *table);

    if (!table)
        return fail_memory(err);
    *table = found;
    return book_add_sheet(book, name.len ? name : SLICE("records"), false, table, err);
}

/* Each outermost list that starts with a record is a table. */
static bool on_outline_open(void *context, const struct json_token *token, struct error *err)
{
    struct reader *reader = context;
    struct json_walk ahead = reader->walk;

    if (!enter(reader, token, err))
        return false;
    if (token->type != VALUE_ARRAY || reader->list_depth)
        return true;
    reader->list_depth = reader->depth;
    struct json_table table = {slice_of(ahead.rest.ptr - 1, ahead.rest.len + 1), ahead.line,
                               .is_list = true};

    return !json_walk_has_more(&ahead) || !strchr("{[", ahead.rest.ptr[0]) ||
           add_table(reader->book, buffer_slice(&reader->path), table, err);
}

static bool on_outline_close(void *context, struct error *err)
{
    struct reader *reader = context;

    (void)err;
    if (reader->depth == reader->list_depth)
        reader->list_depth = 0;
    leave(reader);
    return true;
}

static bool open_json(struct book *book, struct slice text, struct error *err)
{
    AUTO(reader_free) struct reader reader = reader_new(book, text, 1);
    struct flaw flaw;

    reader.walk.open = on_outline_open;
    reader.walk.close = on_outline_close;
    reader.walk.context = &reader;
    if (!json_walk_value(&reader.walk, err))
        return false;
    if (json_walk_has_more(&reader.walk) || !book->sheet_count) {
        book->sheet_count = 0;
        if (!add_table(book, SLICE(""), (struct json_table){text, .line = 1}, err))
            return false;
    }
    for (size_t i = 0; i < book->sheet_count; i++) {
        struct json_table *table = book->sheets[i].data;

        if (!(table->columns = json_object()))
            return fail_memory(err);
        if (!read_json(book, table, NULL, NULL, &flaw, err))
            return false;
    }
    return true;
}

static void close_json(struct book *book)
{
    for (size_t i = 0; i < book->sheet_count; i++)
        json_release(&((struct json_table *)book->sheets[i].data)->columns);
}

const struct book_format json_format = {
    "the JSON",
    open_json,
    read_json,
    close_json,
    "Its records are numbered as the lines of a table are, after a line for their keys.",
};
