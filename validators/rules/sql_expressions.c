/* SQLite itself says what each name means: a column may stand for an expression only if the query
 * then reads, all told, the same columns of the same tables as before. */
#include "validators/rules/sql_expressions.h"

#include <ctype.h>

#include "validators/rules/database.h"
#include "validators/rules/sql_memory.h"

/* Each expression costs a compilation of the whole query. */
enum { MAX_QUERY_BYTES = 64 * KIB, MAX_REMEMBERED = 64 * KIB };
enum { BYTES_A_ROW = 48 }; /* for a datum, its text's padding and its place in an index */
enum { READS_BEFORE, READS_AFTER, READS_VALUES };

struct candidate {
    const char *alone; /* its text, with no table's name */
    size_t column;     /* the first candidate that has the same text */
    bool is_replaced;
};

struct trial {
    struct database *database;
    struct slice query;
    struct buffer tokens, key, *text;
    struct sql_expression found[SOURCE_MAX_EXPRESSIONS];
    struct candidate candidates[SOURCE_MAX_EXPRESSIONS];
    size_t count;
    struct keymap reads; /* of each column of each table */
    size_t counted;      /* READS_BEFORE or READS_AFTER */
    bool has_failed;
    uint64_t room; /* what the columns may still take of memory */
    struct arena arena;
};

static void trial_free(struct trial *trial)
{
    buffer_free(&trial->tokens);
    buffer_free(&trial->key);
    keymap_free(&trial->reads);
    arena_free(&trial->arena);
}

#define FOR_EACH_SOURCE(source, database)                                                          \
    for (struct source * (source) = (database)->sources;                                           \
         (source) < (database)->sources + (database)->order.evidence->table_count; (source)++)

static void finalize(sqlite3_stmt **statement)
{
    sqlite3_finalize(*statement);
}

static sqlite3_stmt *prepare(const struct trial *trial, const char *format, size_t column,
                             const struct source *source)
{
    char *text = sqlite3_mprintf(format, trial->candidates[column].alone, source->table->sql_name);
    sqlite3_stmt *statement = NULL;

    if (text)
        sqlite3_prepare_v2(trial->database->handle, text, -1, &statement, NULL);
    sqlite3_free(text);
    return statement;
}

static bool name_candidate(struct trial *trial, size_t i)
{
    struct candidate *candidate = &trial->candidates[i];

    buffer_clear(&trial->key);
    for (const struct token *at = trial->found[i].first; at < trial->found[i].end; at++)
        if (!token_is(at, ".") && !token_is(at + 1, "."))
            buffer_printf(&trial->key, "%.*s ", SLICE_ARGS(at->text));
    if (trial->key.failed ||
        !(candidate->alone = arena_copy(&trial->arena, buffer_slice(&trial->key))))
        return false;
    while (strcmp(trial->candidates[candidate->column].alone, candidate->alone) != 0)
        candidate->column++;
    return true;
}

/* The table must have the operands. And for the empty row of an outer join, where every column is
 * NULL, the expression must be NULL too. */
static bool suits(const struct trial *trial, size_t column, const struct source *source)
{
    AUTO(finalize)
    sqlite3_stmt *test = prepare(trial, "SELECT %s, count(*) FROM \"%w\" WHERE 0", column, source);
    const char *type = test ? sqlite3_column_decltype(test, 0) : NULL;

    if (trial->found[column].is_witness && (!type || strcmp(type, "TEXT") == 0))
        return false;
    return test && sqlite3_step(test) == SQLITE_ROW && sqlite3_column_type(test, 0) == SQLITE_NULL;
}

static bool declare_columns(struct trial *trial)
{
    bool is_any = false;

    for (size_t i = 0; i < trial->count; i++)
        if (!name_candidate(trial, i))
            return false;
    FOR_EACH_SOURCE (source, trial->database) {
        if (!source->is_read || !source->table->part_count)
            continue;
        for (size_t i = 0; i < trial->count; i++)
            if (trial->candidates[i].column == i && suits(trial, i, source)) {
                source->expressions[i].affinity = trial->found[i].affinity;
                source->expressions[i].is_text = trial->found[i].is_text;
                is_any = true;
            }
        if (source_attach(trial->database->handle, source) != SQLITE_OK)
            return false;
    }
    return is_any;
}

static void count_read(struct trial *trial, const struct source *source, struct slice column)
{
    buffer_clear(&trial->key);
    buffer_printf(&trial->key, "%td ", source - trial->database->sources);
    for (size_t i = 0; i < column.len; i++)
        buffer_add_byte(&trial->key, (uint8_t)tolower(column.ptr[i]));
    struct entry *entry =
        trial->has_failed || trial->key.failed
            ? NULL
            : keymap_add(&trial->reads, keymap_hash(&trial->reads, buffer_slice(&trial->key)));

    if (entry)
        entry->values[trial->counted]++;
    trial->has_failed |= !entry;
}

/* A hidden column counts as its operands. */
static void note_read(void *context, const char *table, const char *column)
{
    struct trial *trial = context;
    struct slice name = slice_text(column);
    uint64_t i;

    FOR_EACH_SOURCE (source, trial->database) {
        if (!source->is_read || strcmp(source->table->sql_name, table) != 0 || !name.len)
            continue;
        if (!slice_strip_prefix(&name, SLICE(SOURCE_EXPRESSION_MARK)) || !slice_to_u64(name, &i) ||
            i >= trial->count) {
            count_read(trial, source, slice_text(column));
            return;
        }
        source->expressions[i].is_read = true;
        for (size_t j = 0; j < trial->found[i].operand_count; j++)
            count_read(trial, source, token_name(trial->found[i].operands[j]));
    }
}

static void write_query(const struct trial *trial)
{
    struct slice rest = trial->query;

    buffer_clear(trial->text);
    for (size_t i = 0; i < trial->count; i++) {
        const struct sql_expression *found = &trial->found[i];
        struct slice last = found->end[-1].text;

        if (!trial->candidates[i].is_replaced)
            continue;
        buffer_add(trial->text, slice_head(rest, (size_t)(found->first->text.ptr - rest.ptr)));
        buffer_printf(trial->text, " %.*s%s\"" SOURCE_EXPRESSION_MARK "%zu\" ",
                      SLICE_ARGS(found->table), found->table.len ? "." : "",
                      trial->candidates[i].column);
        rest = slice_skip(rest, (size_t)(last.ptr - rest.ptr) + last.len);
    }
    buffer_add(trial->text, rest);
}

/* Leaves each table's expressions marked as this compilation used them. */
static bool compiles(struct trial *trial, size_t counted)
{
    struct database *database = trial->database;
    AUTO(finalize) sqlite3_stmt *statement = NULL;

    FOR_EACH_SOURCE (source, database)
        for (size_t i = 0; i < trial->count; i++)
            source->expressions[i].is_read = source->expressions[i].is_key = false;
    trial->counted = counted;
    write_query(trial);
    database->watcher = (struct read_watcher){note_read, trial};
    sqlite3_prepare_v2(database->handle, buffer_text(trial->text), -1, &statement, NULL);
    database->watcher = (struct read_watcher){0};
    return statement && !trial->text->failed && !trial->has_failed;
}

static bool reads_the_same(struct trial *trial)
{
    bool is_same = !trial->has_failed && compiles(trial, READS_AFTER);

    for (struct entry *entry = NULL;
         !trial->has_failed && (entry = keymap_next(&trial->reads, entry));) {
        is_same &= entry->values[READS_BEFORE] == entry->values[READS_AFTER];
        entry->values[READS_AFTER] = 0;
    }
    return is_same;
}

/* All that can be replaced are tried together, since SQLite offers a grouping only whole. */
static bool choose_columns(struct trial *trial)
{
    bool is_any = false;

    if (!compiles(trial, READS_BEFORE))
        return false;
    for (size_t i = 0; i < trial->count; i++) {
        trial->candidates[i].is_replaced = true;
        trial->candidates[i].is_replaced = reads_the_same(trial);
    }
    for (size_t i = 0; i < trial->count; i++) {
        struct candidate *each = &trial->candidates[i];

        if (trial->found[i].is_witness) {
            each[trial->found[i].other_side].is_replaced &= each->is_replaced;
            each->is_replaced = false;
        }
    }
    if (!reads_the_same(trial))
        return false;
    for (struct candidate *each = trial->candidates; each < trial->candidates + trial->count;
         each++) {
        bool is_key = false;

        FOR_EACH_SOURCE (source, trial->database)
            is_key |= source->expressions[each->column].is_key;
        each->is_replaced &= is_key;
        is_any |= each->is_replaced;
    }
    return is_any && reads_the_same(trial);
}

/* An index takes a column to hold text or numbers, never both. */
static bool evaluate(struct trial *trial, sqlite3_stmt *statement, bool is_text, struct datum *out)
{
    if (sqlite3_step(statement) != SQLITE_ROW)
        return false;
    *out = datum_of_value(sqlite3_column_value(statement, 0));
    if (out->type != SQLITE_TEXT)
        return !out->type || (!is_text && out->type != SQLITE_BLOB);
    if (!is_text || !out->text || __builtin_sub_overflow(trial->room, out->len, &trial->room))
        return false;
    out->text = (const uint8_t *)arena_copy(&trial->database->expression_text,
                                            slice_of(out->text, out->len));
    return out->text;
}

/* Dates and codes repeat, so what one column of text gave is remembered, as a row's number. */
static bool fill_rows(struct trial *trial, struct source *source, size_t column, struct datum *data)
{
    AUTO(finalize)
    sqlite3_stmt *statement = prepare(trial, "SELECT %s FROM \"%w\"", column, source);
    AUTO_KEYMAP struct keymap seen = {0};
    struct error err;

    if (!statement || !keymap_init(&seen, 1, 0, &err))
        return false;
    for (size_t row = 0; row < source->table->row_count; row++) {
        const struct datum *operands = row ? source_only_column(source) : NULL;
        struct entry *entry = NULL;

        if (operands && operands[row].type == SQLITE_TEXT && seen.count < MAX_REMEMBERED &&
            !(entry = keymap_add(
                  &seen, keymap_hash(&seen, slice_of(operands[row].text, operands[row].len)))))
            return false;
        source->stream_row = row;
        if (entry && entry->values[0])
            data[row] = data[entry->values[0]];
        else if (!evaluate(trial, statement, source->expressions[column].is_text, &data[row]))
            return false;
        if (entry && !entry->values[0])
            entry->values[0] = (int64_t)row;
    }
    return true;
}

static bool fill_columns(struct trial *trial)
{
    bool is_filled = true;

    FOR_EACH_SOURCE (source, trial->database)
        for (size_t i = 0; i < trial->count && is_filled; i++) {
            if (!source->expressions[i].is_read)
                continue;
            struct datum **data = &source->data[source->table->schema->field_count + i];

            source->is_stream = true;
            is_filled = !__builtin_sub_overflow(trial->room, source->table->row_count * BYTES_A_ROW,
                                                &trial->room) &&
                        (*data = source_allocate(source, sizeof **data)) &&
                        fill_rows(trial, source, i, *data);
            source->is_stream = false;
        }
    return is_filled && !trial->database->has_read_clock;
}

void expressions_to_columns(struct database *database, struct slice query, struct buffer *out)
{
    AUTO(trial_free)
    struct trial trial = {database,
                          query,
                          buffer_new(TOKENS_MAX_BYTES),
                          buffer_new(4 * MAX_QUERY_BYTES),
                          out,
                          .room = sql_memory_allowed(database->order.evidence) / 2};
    struct error err;

    if (query.len > MAX_QUERY_BYTES ||
        slice_find(query, SLICE(SOURCE_EXPRESSION_MARK)) != SLICE_NOWHERE ||
        !tokens_read(query, &trial.tokens, &err))
        return;
    trial.count =
        expressions_find((const struct token *)trial.tokens.ptr, trial.found, COUNT(trial.found));
    if (!trial.count || (keymap_init(&trial.reads, READS_VALUES, 0, &err) &&
                         declare_columns(&trial) && choose_columns(&trial) && fill_columns(&trial)))
        return;
    /* A row that fails here may be one that the query never comes to. */
    buffer_clear(out);
    database->has_read_clock = false;
    arena_free(&database->expression_text);
    FOR_EACH_SOURCE (source, database)
        source_drop_expressions(source);
}
