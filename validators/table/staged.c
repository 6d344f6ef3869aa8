/* The operations on an input whose files have been read: `verify`, `csv` and `preview`. */
#include "common/policy/staged.h"
#include "common/base/decimal.h"
#include "common/base/io.h"
#include "validators/table/clean.h"
#include "validators/table/csv.h"
#include "validators/table/operations.h"
#include "validators/table/table.h"

enum { PREVIEW_ROWS = 8, PREVIEW_CELL_BYTES = 80 };

static struct slice cell_text(const struct field *field, const struct cell *cell,
                              struct decimal_text *digits)
{
    if (cell->kind != CELL_INTEGER)
        return cell->kind == CELL_TEXT ? cell->text : SLICE("");
    if (field->type == FIELD_BOOLEAN)
        return slice_text(cell->integer ? "true" : "false");
    *digits = decimal_format(cell->integer, value_scale(field));
    return slice_text(digits->text);
}

/* A computed cell is held to its field as one in a file would be, and gets the same spelling. */
static void verify_computed(struct table *table, size_t at, uint64_t line)
{
    struct column *column = &table->columns[at];
    struct decimal_text digits;
    struct slice text = cell_text(column->field, &table->row[at], &digits);
    enum cause cause = CAUSE_NONE;

    if (table->row[at].kind == CELL_TEXT)
        cause = value_read(&column->standard, text, &column->scratch, &table->row[at]);
    table_finish_cell(table, at, cause, line, text);
}

static bool verify_rows(struct staged *staged, struct table *table, struct reply *reply,
                        struct error *err)
{
    const struct input *input = staged->input;
    size_t part = 0;

    for (size_t i = 0; i < input->key.count; i++)
        table->columns[input->key.at[i]].required = true;
    while (staged_next(staged) && (staged->part == part || !table->faulty)) {
        part = staged->part;
        memcpy(table->row, staged->cells, table->width * sizeof *table->row);
        for (size_t i = 0; i < table->width; i++)
            if (input->schema.fields[i].compute)
                verify_computed(table, i, staged->line);
            else if (!table->row[i].kind && table->columns[i].required)
                table_finish_cell(table, i, CAUSE_NONE, staged->line, SLICE(""));
        table_finish_row(table, staged->line);
        rows_add(&staged->out, staged->line, table->row);
    }
    reply_data(reply, "part", json_integer((json_int_t)part));
    return table->faulty || staged_finish(staged, err);
}

/* What no one file could be held to: computed fields, and keys across all the files. */
bool table_verify(void *state, const struct request *request, struct reply *reply,
                  struct error *err)
{
    AUTO_STAGED struct staged staged = {0};
    AUTO_TABLE struct table table = {0};
    struct findings findings = {.reply = reply, .rule = CHECK_INPUT};

    (void)state;
    findings_finish(&findings);
    return staged_open(request, true, &staged, err) &&
           table_open(&staged.input->schema, &table, err) &&
           verify_rows(&staged, &table, reply, err) && table_explain(&table, &findings, err);
}

/* The undeclared columns come from each file's own clean CSV, and are matched by heading. */
struct merge {
    struct staged *staged;
    struct clean clean;
    size_t declared, width; /* the cells that come before them, and all in the present file */
    json_t *places;         /* {heading: place among all the undeclared} */
    json_t *headings;
    size_t *place_of; /* for each of the present file's */
    struct slice *cells;
    bool has_header, wants_rows, failed;
};

static void merge_free(struct merge *merge)
{
    json_release(&merge->places);
    json_release(&merge->headings);
    free(merge->place_of);
}

/* A heading that a file repeats has a place for each time. */
static bool place_headings(struct merge *merge, const struct record *header)
{
    AUTO_JSON json_t *times = json_object();

    free(merge->place_of);
    if (!(merge->place_of = calloc(header->count + 1, sizeof *merge->place_of)))
        return false;
    for (size_t i = merge->declared; i < header->count; i++) {
        AUTO_JSON json_t *heading = json_sprintf("%.*s", SLICE_ARGS(header->cells[i]));
        const char *name = json_string_value(heading);
        json_int_t time = name ? json_get_int(times, name) : 0;
        AUTO_JSON json_t *key = json_sprintf("%lld %s", time, name ? name : "");
        json_int_t next = (json_int_t)json_array_size(merge->headings);

        if (!key || json_object_set_new(times, name, json_integer(time + 1)) != 0)
            return false;
        if (!json_object_get(merge->places, json_string_value(key)) &&
            (json_object_set_new(merge->places, json_string_value(key), json_integer(next)) != 0 ||
             json_array_append(merge->headings, heading) != 0))
            return false;
        merge->place_of[i] = (size_t)json_get_int(merge->places, json_string_value(key));
    }
    return true;
}

static bool on_other_cells(void *context, const struct record *record)
{
    struct merge *merge = context;
    struct record others = {.cells = merge->cells, .count = json_array_size(merge->headings)};

    if (!merge->has_header) {
        merge->has_header = true;
        merge->width = record->count;
        merge->failed = !place_headings(merge, record);
        return merge->wants_rows && !merge->failed;
    }
    if ((merge->failed = record->count != merge->width || !staged_next(merge->staged)))
        return false;
    for (size_t i = 0; i < others.count; i++)
        merge->cells[i] = SLICE("");
    for (size_t i = merge->declared; i < record->count; i++)
        merge->cells[merge->place_of[i]] = record->cells[i];
    clean_add(&merge->clean, merge->staged->cells, &others);
    return true;
}

static bool read_others(const struct request *request, struct merge *merge, struct error *err)
{
    const json_t *sizes = json_object_get(request->args, "sizes");
    struct text text = {0};
    struct flaw flaw;

    for (size_t i = 0; i < json_array_size(sizes); i++) {
        text.offset = text.end;
        text.end += (uint64_t)json_integer_value(json_array_get(sizes, i));
        merge->has_header = false;
        if (!request_file(request, "others", &text.fd, err) ||
            !csv_read(text, (struct csv_dialect){.delimiter = ','}, &request->limits,
                      on_other_cells, merge, &flaw, err))
            return false;
        if (merge->failed || (flaw.kind && merge->wants_rows))
            return fail(err, "a staged file is malformed");
    }
    return true;
}

/* As if the undeclared columns were those of one file, in which no declared one has a place. */
static bool begin_csv(struct merge *merge, struct writer *out, struct error *err)
{
    const struct input *input = merge->staged->input;
    struct arena *arena = &merge->staged->policy.arena;
    size_t count = json_array_size(merge->headings);
    struct header header = {
        .positions = arena_alloc(arena, input->schema.field_count, sizeof *header.positions)};

    if (!header.positions || !(merge->cells = arena_alloc(arena, count, sizeof *merge->cells)))
        return fail_memory(err);
    for (size_t i = 0; i < input->schema.field_count; i++)
        header.positions[i] = NO_COLUMN;
    for (size_t i = 0; i < count; i++)
        merge->cells[i] = slice_text(json_string_value(json_array_get(merge->headings, i)));
    header.record = (struct record){.cells = merge->cells, .count = count};
    return clean_begin(out, input, &header, arena, &merge->clean, err);
}

bool table_csv(void *state, const struct request *request, struct reply *reply, struct error *err)
{
    AUTO_STAGED struct staged staged = {0};
    AUTO(merge_free)
    struct merge merge = {&staged, .places = json_object(), .headings = json_array()};
    struct writer out;
    int fd;

    (void)state;
    findings_finish(&(struct findings){.reply = reply, .rule = CHECK_INPUT});
    if (!staged_open(request, true, &staged, err) || !request_file(request, "csv", &fd, err))
        return false;
    for (size_t i = 0; i < staged.input->schema.field_count; i++)
        merge.declared += !staged.input->schema.fields[i].compute;
    writer_init(&out, fd);
    if (!read_others(request, &merge, err) || !begin_csv(&merge, &out, err))
        return false;
    merge.wants_rows = true;
    if (!read_others(request, &merge, err))
        return false;
    while (!request_has_file(request, "others") && staged_next(&staged))
        clean_add(&merge.clean, staged.cells, &(struct record){0});
    return staged_finish(&staged, err) && writer_flush(&out, err);
}

static json_t *show_row(const struct schema *schema, const struct cell *cells)
{
    json_t *row = json_array();
    struct decimal_text digits;

    for (size_t i = 0; i < schema->field_count; i++)
        if (json_array_append_new(row,
                                  json_visible(cell_text(&schema->fields[i], &cells[i], &digits),
                                               PREVIEW_CELL_BYTES)) != 0)
            json_release(&row);
    return row;
}

static json_t *show_sums(const struct schema *schema, const __int128_t *sums)
{
    json_t *row = json_array();

    for (size_t i = 0; i < schema->field_count; i++) {
        const struct field *field = &schema->fields[i];
        bool is_shown = field_is_amount(field) && sums[i] == (int64_t)sums[i];
        struct decimal_text sum = decimal_format((int64_t)sums[i], value_scale(field));

        if (json_array_append_new(row, is_shown ? json_string(sum.text) : json_null()) != 0)
            json_release(&row);
    }
    return row;
}

bool table_preview(void *state, const struct request *request, struct reply *reply,
                   struct error *err)
{
    AUTO_STAGED struct staged staged = {0};
    AUTO_JSON json_t *first = json_array();

    (void)state;
    findings_finish(&(struct findings){.reply = reply, .rule = CHECK_INPUT});
    if (!staged_open(request, true, &staged, err))
        return false;
    const struct schema *schema = &staged.input->schema;
    __int128_t *sums = arena_alloc(&staged.policy.arena, schema->field_count, sizeof *sums);

    if (!sums)
        return fail_memory(err);
    while (staged_next(&staged)) {
        for (size_t i = 0; i < schema->field_count; i++)
            sums[i] += staged.cells[i].integer;
        if (staged.in.taken <= PREVIEW_ROWS &&
            !json_push(first, show_row(schema, staged.cells), err))
            return false;
    }
    reply_data(reply, "count", json_integer((json_int_t)staged.in.count));
    reply_data(reply, "first_rows", TAKE(first));
    reply_data(reply, "sums", show_sums(schema, sums));
    return staged_finish(&staged, err);
}
