/* A table that a query makes: its fields, and its rows in the query's order. */
#include "common/base/utf8.h"
#include "validators/rules/computed.h"
#include "validators/rules/sql_memory.h"
#include "validators/rules/sql_result.h"

enum { COLUMN_NAME_MAX_BYTES = 200 };

struct making {
    struct database database;
    size_t width;
    struct buffer data; /* of the whole result, row after row */
    struct buffer text; /* of its cells, end to end */
    struct survey *surveys;
    struct result_column *columns;
    struct cell *row;
    struct arena arena;
};

static void making_free(struct making *making)
{
    database_close(&making->database);
    buffer_free(&making->data);
    buffer_free(&making->text);
    arena_free(&making->arena);
}

static bool check_names(const struct database *database, struct error *err)
{
    for (int i = 0; i < database_width(database); i++) {
        const char *name = database_column_name(database, i);

        if (!name[0] || strlen(name) > COLUMN_NAME_MAX_BYTES ||
            !utf8_is_plain_line(slice_text(name)))
            return fail_as(err, ERROR_INVALID, "column %d needs a short name. Give it one with AS",
                           i + 1);
        for (int j = 0; j < i; j++)
            if (sqlite3_stricmp(name, database_column_name(database, j)) == 0)
                return fail_as(err, ERROR_INVALID, "two columns are named %s. Rename one with AS",
                               name);
    }
    return true;
}

static bool match_declared(struct making *making, const struct schema *schema, struct error *err)
{
    if (schema->field_count != making->width)
        return fail_as(err, ERROR_INVALID, "the query returns %zu columns, and fields lists %zu",
                       making->width, schema->field_count);
    for (size_t i = 0; i < making->width; i++) {
        making->columns[i] = result_column_for(&making->database, &schema->fields[i]);
        making->columns[i].may_round = schema->fields[i].has_scale;
        if (making->columns[i].position < 0)
            return fail_as(err, ERROR_INVALID,
                           "the query returns no column %s. Name one so with AS", schema->names[i]);
    }
    return true;
}

static bool making_open(struct making *making, const struct sql_order *order, struct error *err)
{
    struct database *database = &making->database;

    making->data = making->text = buffer_new(sql_memory_allowed(order->evidence) / 2);
    if (!database_open(order, database, err) || !check_names(database, err))
        return false;
    making->width = (size_t)database_width(database);
    making->surveys = arena_alloc(&making->arena, making->width, sizeof *making->surveys);
    making->columns = arena_alloc(&making->arena, making->width, sizeof *making->columns);
    making->row = arena_alloc(&making->arena, making->width, sizeof *making->row);
    if (!making->surveys || !making->columns || !making->row)
        return fail_memory(err);
    for (int i = 0; i < database_width(database); i++)
        making->surveys[i].guess =
            rewrite_guess(&database->rewrite, slice_text(database_column_name(database, i)));
    return output_awaits_fields(order->output) ||
           match_declared(making, &order->output->schema, err);
}

static bool run_query(struct making *making, struct error *err)
{
    struct database *database = &making->database;
    const struct limits *limits = &database->order.evidence->limits;

    for (uint64_t rows = 1; database_next(database); rows++) {
        for (size_t i = 0; i < making->width; i++) {
            struct datum datum = result_datum(database, (int)i);

            if (datum.type == SQLITE_TEXT && !datum.text)
                return fail_memory(err);
            survey_add(&making->surveys[i], database, datum);
            buffer_add(&making->data, slice_of(&datum, sizeof datum));
            if (datum.type == SQLITE_TEXT)
                buffer_add(&making->text, slice_of(datum.text, datum.len));
        }
        if (!result_within_rows(limits, rows, err))
            return false;
        if (making->data.failed || making->text.failed)
            return sql_memory_refuse(database->order.evidence, err);
    }
    return database_finish(database, err);
}

static bool find_fields(struct making *making, struct arena *arena, struct table *table,
                        struct error *err)
{
    struct schema *schema = arena_alloc(arena, 1, sizeof *schema);
    struct field *fields = arena_alloc(arena, making->width, sizeof *fields);
    uint8_t *kinds = arena_alloc(arena, making->width, 1);

    if (!schema || !fields || !kinds)
        return fail_memory(err);
    for (size_t i = 0; i < making->width; i++) {
        fields[i].name =
            arena_copy(arena, slice_text(database_column_name(&making->database, (int)i)));
        if (!fields[i].name)
            return fail_memory(err);
        survey_settle(&making->surveys[i], &fields[i]);
        kinds[i] = (uint8_t)field_cell_kind(&fields[i]);
        making->columns[i] = (struct result_column){.field = &fields[i], .position = (int)i};
    }
    *schema = (struct schema){
        .fields = fields, .field_count = making->width, .kinds = slice_of(kinds, making->width)};
    table->schema = schema;
    return true;
}

static bool write_rows(struct making *making, struct rows_writer *out, struct error *err)
{
    struct datum *data = (struct datum *)making->data.ptr;
    size_t count = making->data.len / sizeof *data;
    struct slice text = buffer_slice(&making->text);

    for (size_t i = 0; i < count; i++)
        if (data[i].type == SQLITE_TEXT) {
            data[i].text = text.ptr;
            text = slice_skip(text, data[i].len);
        }
    for (size_t first = 0; first < count; first += making->width) {
        for (size_t i = 0; i < making->width; i++) {
            struct result_column *column = &making->columns[i];

            if (!result_cell(&making->database, column, data[first + (size_t)column->position],
                             &making->row[i]))
                return fail_as(
                    err, ERROR_BAD_INPUT,
                    "in row %zu the query gives a value that %s, of type %s, cannot hold",
                    first / making->width + 1, column->field->name,
                    field_type_names[column->field->type]);
        }
        rows_add(out, out->count + 1, making->row);
    }
    return true;
}

bool sql_make(struct evidence *evidence, const struct output *output, struct sql_budget *budget,
              struct writer *out, struct error *err)
{
    AUTO(making_free) struct making making = {0};
    struct sql_order order = {evidence, output->query, DIALECT_PLAIN, output, QUERY_MAKES, budget};
    struct table *table = evidence_output(evidence, output);

    if (!making_open(&making, &order, err) || (out && !run_query(&making, err)) ||
        (output_awaits_fields(output) && !find_fields(&making, &evidence->arena, table, err)))
        return false;
    if (!out)
        return true;
    struct rows_writer rows = rows_begin(out, table->schema->kinds);

    if (!write_rows(&making, &rows, err))
        return false;
    rows_end(&rows);
    return true;
}
