#include "validators/rules/sql_source.h"

#include <math.h>

#include "validators/rules/scan.h"

#define MAX_SEARCH_BYTES (64 * MIB)
enum { LAST_COLUMN_BIT = 63, ROWS_FOUND = 10, FETCH_AHEAD = 8 };

/* One way to read the table, which SQLite may choose. */
struct search {
    uint64_t columns_used;
    struct index_key key; /* with no column, every row in order */
};

struct virtual_table {
    sqlite3_vtab base;
    struct source *source;
};

struct cursor {
    sqlite3_vtab_cursor base;
    struct source *source;
    const struct search *loaded; /* the last one whose columns were loaded */
    struct row_list list;        /* with no `rows`, the table's own order */
    size_t at;
    const struct datum *ahead[INDEX_MAX_COLUMNS]; /* columns to fetch early; ends with NULL */
};

void source_drop_expressions(struct source *source)
{
    for (size_t i = 0; source->data && i < SOURCE_MAX_EXPRESSIONS; i++)
        sqlite3_free(TAKE(source->data[source->table->schema->field_count + i]));
}

void source_free(struct source *source)
{
    source_drop_expressions(source);
    for (size_t i = 0; source->data && i < source->table->schema->field_count; i++)
        sqlite3_free(source->data[i]);
    indexes_free(source->indexes);
    buffer_free(&source->searches);
    arena_free(&source->arena);
}

/* A number with no scale, and a year, are text in a cell but must compare as numbers. */
static bool is_spelt_number(const struct field *field)
{
    return !field->has_scale && (field->type == FIELD_NUMBER || field->type == FIELD_YEAR);
}

static const char *affinity(const struct field *field)
{
    return field_cell_kind(field) == CELL_INTEGER ? "INTEGER"
           : is_spelt_number(field)               ? "NUMERIC"
                                                  : "TEXT";
}

static bool has_field_for_minor(const struct schema *schema, const struct field *field)
{
    for (size_t i = 0; i < schema->field_count; i++) {
        struct slice name = slice_text(schema->fields[i].name);

        if (slice_strip_suffix(&name, SLICE("_minor")) &&
            slice_equal_nocase(name, slice_text(field->name)))
            return true;
    }
    return false;
}

static void declare_columns(struct source *source, sqlite3_str *text)
{
    const struct schema *schema = source->table->schema;
    bool is_plain = source->dialect == DIALECT_PLAIN;

    for (size_t i = 0; i < schema->field_count; i++) {
        const struct field *field = &schema->fields[i];
        bool is_decimal = field->has_scale && is_plain;

        sqlite3_str_appendf(text, "%s\"%w%s\" %s", i ? ", " : "", field->name,
                            field->has_scale && !is_plain ? "_minor" : "",
                            is_decimal ? "REAL" : affinity(field));
        source->columns[source->column_count++] = (struct source_column){i, is_decimal};
    }
    for (size_t i = 0; is_plain && i < schema->field_count; i++) {
        if (!schema->fields[i].has_scale || has_field_for_minor(schema, &schema->fields[i]))
            continue;
        sqlite3_str_appendf(text, ", \"%w_minor\" INTEGER HIDDEN", schema->fields[i].name);
        source->columns[source->column_count++] = (struct source_column){i, false};
    }
}

static void declare_expressions(struct source *source, size_t most_columns, sqlite3_str *text)
{
    for (size_t i = 0; i < SOURCE_MAX_EXPRESSIONS && source->column_count < most_columns; i++) {
        if (!source->expressions[i].affinity)
            continue;
        sqlite3_str_appendf(text, ", \"" SOURCE_EXPRESSION_MARK "%d\" %s HIDDEN", (int)i,
                            source->expressions[i].affinity);
        source->columns[source->column_count++] =
            (struct source_column){source->table->schema->field_count + i, false};
    }
}

static int declare(sqlite3 *handle, struct source *source)
{
    size_t width = source->table->schema->field_count + SOURCE_MAX_EXPRESSIONS;

    source->column_count = 0;
    source->columns = arena_alloc(&source->arena, 2 * width, sizeof *source->columns);
    if (!source->data)
        source->data = arena_alloc(&source->arena, width, sizeof(struct datum *));
    if (!source->columns || !source->data)
        return SQLITE_NOMEM;
    sqlite3_str *text = sqlite3_str_new(handle);

    sqlite3_str_appendall(text, "CREATE TABLE x (");
    declare_columns(source, text);
    declare_expressions(source, (size_t)sqlite3_limit(handle, SQLITE_LIMIT_COLUMN, -1), text);
    sqlite3_str_appendall(text, ")");
    char *statement = sqlite3_str_finish(text);
    int code = statement ? sqlite3_declare_vtab(handle, statement) : SQLITE_NOMEM;

    sqlite3_free(statement);
    return code;
}

static int connect_table(sqlite3 *handle, void *context, int count, const char *const *arguments,
                         sqlite3_vtab **out, char **message)
{
    struct source *source = context;
    int code = declare(handle, source);

    (void)count;
    (void)arguments;
    if (code != SQLITE_OK) {
        *message = sqlite3_mprintf("%s cannot be a table in SQL: %s", source->table->name,
                                   sqlite3_errmsg(handle));
        return code;
    }
    struct virtual_table *table = calloc(1, sizeof *table);

    if (!table)
        return SQLITE_NOMEM;
    table->source = source;
    source->is_read = true;
    *out = &table->base;
    return SQLITE_OK;
}

static int disconnect_table(sqlite3_vtab *table)
{
    free(table);
    return SQLITE_OK;
}

/* A comparison with a constant only thins a scan. Were it taken for a cheap look-up, the planner
 * would pair two such tables before it joined them. */
static bool is_join_term(sqlite3_index_info *info, int i)
{
    const struct sqlite3_index_constraint *term = &info->aConstraint[i];
    sqlite3_value *constant;

    return term->usable && term->iColumn >= 0 &&
           (term->op == SQLITE_INDEX_CONSTRAINT_EQ || term->op == SQLITE_INDEX_CONSTRAINT_IS) &&
           sqlite3_stricmp(sqlite3_vtab_collation(info, i), "BINARY") == 0 &&
           !sqlite3_vtab_in(info, i, -1) && sqlite3_vtab_rhs_value(info, i, &constant) != SQLITE_OK;
}

static void choose_join(sqlite3_index_info *info, struct index_key *key)
{
    for (int i = 0; i < info->nConstraint && key->count < INDEX_MAX_COLUMNS; i++) {
        if (!is_join_term(info, i))
            continue;
        key->terms[key->count++].column = (uint16_t)info->aConstraint[i].iColumn;
        info->aConstraintUsage[i].argvIndex = (int)key->count;
    }
}

/* GROUP BY and DISTINCT come here too. Hashing the rows and sorting the groups is much quicker than
 * sorting the rows. */
static void choose_order(sqlite3_index_info *info, struct index_key *key)
{
    for (int i = 0; i < info->nOrderBy; i++)
        if (i == INDEX_MAX_COLUMNS || info->aOrderBy[i].iColumn < 0)
            return;
    for (int i = 0; i < info->nOrderBy; i++, key->count++) {
        key->terms[i].column = (uint16_t)info->aOrderBy[i].iColumn;
        key->terms[i].is_descending = info->aOrderBy[i].desc;
    }
    info->orderByConsumed = key->is_ordered = key->count > 0;
}

/* NULL for a field's column. */
static struct source_expression *expression_at(struct source *source, size_t column)
{
    size_t field = source->columns[column].field, width = source->table->schema->field_count;

    return field < width ? NULL : &source->expressions[field - width];
}

static int plan_search(sqlite3_vtab *table, sqlite3_index_info *info)
{
    struct source *source = ((struct virtual_table *)table)->source;
    struct search search = {.columns_used = info->colUsed};
    int64_t rows = (int64_t)source->table->row_count + ROWS_FOUND;

    choose_join(info, &search.key);
    info->estimatedRows = search.key.count ? ROWS_FOUND / (int64_t)search.key.count : 2 * rows;
    info->estimatedCost = (double)info->estimatedRows;
    if (!search.key.count)
        choose_order(info, &search.key);
    for (size_t i = 0; i < search.key.count; i++)
        if (expression_at(source, search.key.terms[i].column))
            expression_at(source, search.key.terms[i].column)->is_key = true;
    info->idxNum = (int)(source->searches.len / sizeof search);
    buffer_add(&source->searches, slice_of(&search, sizeof search));
    return source->searches.failed ? SQLITE_NOMEM : SQLITE_OK;
}

const struct datum *source_only_column(const struct source *source)
{
    const struct search *searches = (const struct search *)source->searches.ptr;
    uint64_t used = searches[source->searches.len / sizeof *searches - 1].columns_used;

    return used && !(used & (used - 1)) && !(used >> LAST_COLUMN_BIT)
               ? source->data[source->columns[__builtin_ctzll(used)].field]
               : NULL;
}

static struct datum read_number(struct slice text)
{
    char copy[400];
    double real = slice_to_text(text, copy, sizeof copy) ? strtod(copy, NULL) : NAN;
    struct slice digits = text;
    bool is_negative = slice_strip_prefix(&digits, SLICE("-"));
    uint64_t size;

    if (slice_to_u64(digits, &size) && size <= INT64_MAX)
        return (struct datum){.integer = is_negative ? -(int64_t)size : (int64_t)size,
                              .type = SQLITE_INTEGER};
    return isnan(real) ? (struct datum){0} : (struct datum){.real = real, .type = SQLITE_FLOAT};
}

static struct datum datum_of(const struct field *field, const struct cell *cell)
{
    if (cell->kind == CELL_MISSING)
        return (struct datum){0};
    if (cell->kind == CELL_INTEGER)
        return (struct datum){.integer = cell->integer, .type = SQLITE_INTEGER};
    if (is_spelt_number(field))
        return read_number(cell->text);
    return (struct datum){
        .text = cell->text.ptr, .len = (uint32_t)cell->text.len, .type = SQLITE_TEXT};
}

bool source_present(struct source *source, const struct cell *cells)
{
    const struct schema *schema = source->table->schema;

    source->is_stream = true;
    for (size_t i = 0; i < schema->field_count; i++) {
        if (!source->data[i] && !(source->data[i] = sqlite3_malloc64(sizeof(struct datum))))
            return false;
        *source->data[i] = datum_of(&schema->fields[i], &cells[i]);
    }
    return true;
}

struct loading {
    struct source *source;
    size_t *fields, count, row;
};

static bool load_row(void *context, const struct row *row, struct error *err)
{
    struct loading *loading = context;
    const struct field *fields = loading->source->table->schema->fields;

    (void)err;
    for (const size_t *field = loading->fields; field < loading->fields + loading->count; field++)
        loading->source->data[*field][loading->row] =
            datum_of(&fields[*field], &row->cells[*field]);
    loading->row++;
    return true;
}

/* One pass over the rows, for whichever of the columns are not loaded yet. */
static int load(struct source *source, uint64_t columns_used)
{
    AUTO_FREE size_t *fields = calloc(source->column_count, sizeof *fields);
    struct loading loading = {source, fields, 0, 0};
    struct error err;

    if (!fields || source->table->row_count > UINT32_MAX)
        return SQLITE_NOMEM;
    for (size_t i = 0; i < source->column_count && !expression_at(source, i); i++) {
        struct datum **data = &source->data[source->columns[i].field];

        if (*data || !(columns_used >> (i < LAST_COLUMN_BIT ? i : LAST_COLUMN_BIT) & 1))
            continue;
        if (!(*data = source_allocate(source, sizeof **data)))
            return SQLITE_NOMEM;
        fields[loading.count++] = source->columns[i].field;
    }
    return !loading.count || scan_table((struct keyed_table){.table = source->table}, NULL,
                                        load_row, &loading, &err)
               ? SQLITE_OK
               : SQLITE_CORRUPT_VTAB;
}

/* Such a column is read from its group's first row, which is still in the processor's cache. */
static bool is_grouped_by(const struct search *search, size_t column)
{
    for (size_t i = 0; search->key.is_ordered && i < search->key.count; i++)
        if (search->key.terms[i].column == column)
            return true;
    return false;
}

static int prepare_cursor(struct cursor *cursor, const struct search *search)
{
    struct source *source = cursor->source;
    uint64_t used = search->columns_used;
    size_t count = 0;

    for (size_t i = 0; i < search->key.count; i++) {
        unsigned column = search->key.terms[i].column;

        used |= UINT64_C(1) << (column < LAST_COLUMN_BIT ? column : LAST_COLUMN_BIT);
    }
    int code = load(source, used);

    for (size_t i = 0; i < source->column_count && i < LAST_COLUMN_BIT; i++)
        if (used >> i & 1 && !is_grouped_by(search, i) && count + 1 < COUNT(cursor->ahead))
            cursor->ahead[count++] = source->data[source->columns[i].field];
    cursor->ahead[count] = NULL;
    cursor->loaded = search;
    return code;
}

static bool holds_numbers(struct source *source, size_t column)
{
    if (expression_at(source, column))
        return !expression_at(source, column)->is_text;
    const struct field *field = &source->table->schema->fields[source->columns[column].field];

    return field_cell_kind(field) == CELL_INTEGER || is_spelt_number(field);
}

static int begin_search(sqlite3_vtab_cursor *base, int number, const char *name, int count,
                        sqlite3_value **values)
{
    struct cursor *cursor = (struct cursor *)base;
    const struct search *search = (const struct search *)cursor->source->searches.ptr + number;
    int code = cursor->loaded == search ? SQLITE_OK : prepare_cursor(cursor, search);
    struct index_key key = search->key;

    (void)name;
    cursor->at = 0;
    cursor->list = (struct row_list){.count = cursor->source->table->row_count};
    if (code != SQLITE_OK || !key.count)
        return code;
    if (cursor->source->is_stream)
        return SQLITE_MISUSE;
    for (int i = 0; i < count; i++)
        key.terms[i].is_numeric = holds_numbers(cursor->source, key.terms[i].column) ||
                                  sqlite3_value_type(values[i]) <= SQLITE_FLOAT;
    struct index *index = index_get(cursor->source, &key);

    if (index && key.is_ordered)
        cursor->list = index_rows(index);
    return index && (key.is_ordered || index_find(index, values, &cursor->list)) ? SQLITE_OK
                                                                                 : SQLITE_NOMEM;
}

static int open_cursor(sqlite3_vtab *table, sqlite3_vtab_cursor **out)
{
    struct cursor *cursor = calloc(1, sizeof *cursor);

    if (!cursor)
        return SQLITE_NOMEM;
    cursor->source = ((struct virtual_table *)table)->source;
    *out = &cursor->base;
    return SQLITE_OK;
}

static int close_cursor(sqlite3_vtab_cursor *cursor)
{
    free(cursor);
    return SQLITE_OK;
}

/* An index leaps about the table, so each datum, and then its text, is fetched before its turn. */
static int next_row(sqlite3_vtab_cursor *base)
{
    struct cursor *cursor = (struct cursor *)base;
    const uint32_t *rows = cursor->list.rows;
    size_t near = ++cursor->at + FETCH_AHEAD, far = near + FETCH_AHEAD;

    for (const struct datum **data = cursor->ahead; rows && far < cursor->list.count && *data;
         data++) {
        __builtin_prefetch(&(*data)[rows[far]]);
        if ((*data)[rows[near]].type == SQLITE_TEXT)
            __builtin_prefetch((*data)[rows[near]].text);
    }
    return SQLITE_OK;
}

static int is_at_end(sqlite3_vtab_cursor *base)
{
    const struct cursor *cursor = (const struct cursor *)base;

    return cursor->at >= cursor->list.count;
}

static size_t current_row(const struct cursor *cursor)
{
    if (cursor->source->is_stream)
        return cursor->source->stream_row;
    return cursor->list.rows ? cursor->list.rows[cursor->at] : cursor->at;
}

static int give_row_number(sqlite3_vtab_cursor *base, sqlite3_int64 *out)
{
    *out = (sqlite3_int64)current_row((const struct cursor *)base) + 1;
    return SQLITE_OK;
}

static int give_cell(sqlite3_vtab_cursor *base, sqlite3_context *call, int position)
{
    const struct cursor *cursor = (const struct cursor *)base;
    struct source *source = cursor->source;
    struct source_column column = source->columns[position];
    int code = source->data[column.field] ? SQLITE_OK : load(source, UINT64_MAX);

    if (code != SQLITE_OK)
        return code;
    size_t row = cursor->list.leaders && is_grouped_by(cursor->loaded, (size_t)position)
                     ? cursor->list.leaders[cursor->at]
                     : current_row(cursor);
    const struct datum *datum = &source->data[column.field][row];

    if (datum->type == SQLITE_TEXT)
        sqlite3_result_text(call, (const char *)datum->text, (int)datum->len, SQLITE_STATIC);
    else if (datum->type == SQLITE_FLOAT)
        sqlite3_result_double(call, datum->real);
    else if (datum->type == SQLITE_INTEGER && column.is_decimal)
        number_result(
            call, source->known,
            number_decimal(datum->integer, source->table->schema->fields[column.field].scale));
    else if (datum->type == SQLITE_INTEGER)
        sqlite3_result_int64(call, datum->integer);
    return SQLITE_OK;
}

int source_attach(sqlite3 *handle, struct source *source)
{
    /* With no xCreate, the module's own name is a table. */
    static const sqlite3_module module = {
        .xConnect = connect_table,
        .xBestIndex = plan_search,
        .xDisconnect = disconnect_table,
        .xOpen = open_cursor,
        .xClose = close_cursor,
        .xFilter = begin_search,
        .xNext = next_row,
        .xEof = is_at_end,
        .xColumn = give_cell,
        .xRowid = give_row_number,
    };

    source->searches.max = MAX_SEARCH_BYTES;
    return sqlite3_create_module(handle, source->table->sql_name, &module, source);
}
