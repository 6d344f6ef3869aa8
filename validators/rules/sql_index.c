/* A table's rows, gathered into groups that have equal keys. */
#include "validators/lib/keys/key.h"
#include "validators/rules/sql_source.h"

enum { GROUP_START, GROUP_SIZE, GROUP_VALUES };
enum { BATCH_ROWS = KEYMAP_BATCH, MAX_NUMBER_BYTES = 400 };

struct index {
    struct index *next;
    const struct source *source;
    struct index_key key;
    struct keymap groups;
    uint32_t *rows;    /* group after group */
    uint32_t *leaders; /* if ordered */
    struct buffer scratch;
};

void *source_allocate(const struct source *source, size_t each)
{
    return sqlite3_malloc64((source->table->row_count + 1) * each);
}

void indexes_free(struct index *index)
{
    for (; index; index = index->next) {
        keymap_free(&index->groups);
        buffer_free(&index->scratch);
        sqlite3_free(index->rows);
        sqlite3_free(index->leaders);
    }
}

static struct source_column column_of(const struct index *index, size_t term)
{
    return index->source->columns[index->key.terms[term].column];
}

static const struct datum *datum_at(const struct index *index, size_t term, size_t row)
{
    return &index->source->data[column_of(index, term).field][row];
}

static struct datum real_datum(double real)
{
    return (struct datum){.real = real + 0.0, .type = SQLITE_FLOAT}; /* no negative zero */
}

/* SQLite compares 7, 7.0 and, beside a number, '007' as equal. */
static struct datum as_number(struct datum datum)
{
    char text[MAX_NUMBER_BYTES], *end = NULL;

    if (datum.type == SQLITE_TEXT &&
        slice_to_text(slice_trim(slice_of(datum.text, datum.len)), text, sizeof text)) {
        double real = strtod(text, &end);

        if (end != text && !*end && real == real)
            datum = real_datum(real);
        int64_t whole = strtoll(text, &end, 10);

        if (end != text && !*end && whole != INT64_MAX && whole != INT64_MIN)
            datum = (struct datum){.integer = whole, .type = SQLITE_INTEGER};
    }
    if (datum.type == SQLITE_FLOAT && datum.real >= -0x1p63 && datum.real < 0x1p63 &&
        datum.real == (double)(int64_t)datum.real)
        return (struct datum){.integer = (int64_t)datum.real, .type = SQLITE_INTEGER};
    return datum;
}

static void encode(struct datum datum, struct buffer *out)
{
    size_t length = datum.type == SQLITE_TEXT ? datum.len : sizeof datum.integer;
    uint32_t head[] = {datum.type, (uint32_t)length};
    uint8_t *bytes = buffer_extend(out, sizeof head + length);

    if (!bytes)
        return;
    memcpy(bytes, head, sizeof head);
    memcpy(bytes + sizeof head,
           datum.type == SQLITE_TEXT ? (const void *)datum.text : (const void *)&datum.integer,
           length);
}

static void encode_row(struct index *index, size_t row)
{
    for (size_t i = 0; i < index->key.count; i++) {
        struct source_column column = column_of(index, i);
        struct datum datum = *datum_at(index, i, row);

        if (index->key.terms[i].is_numeric && column.is_decimal && datum.type)
            datum = real_datum(number_double(number_decimal(
                datum.integer, index->source->table->schema->fields[column.field].scale)));
        encode(index->key.terms[i].is_numeric || datum.type == SQLITE_FLOAT ? as_number(datum)
                                                                            : datum,
               &index->scratch);
    }
}

/* Gives each row the id of its group, and each group its first row and size. */
static bool group_batch(struct index *index, size_t first, size_t count, int64_t *ids)
{
    struct hashed_key keys[BATCH_ROWS];
    size_t ends[BATCH_ROWS + 1] = {0};

    buffer_clear(&index->scratch);
    for (size_t i = 0; i < count; i++) {
        encode_row(index, first + i);
        ends[i + 1] = index->scratch.len;
    }
    for (size_t i = 0; i < count; i++)
        keys[i].bytes = slice_skip(slice_head(buffer_slice(&index->scratch), ends[i + 1]), ends[i]);
    keymap_look_ahead(&index->groups, keys, count);
    for (size_t i = 0; i < count && !index->scratch.failed; i++) {
        size_t row = first + i;
        struct entry *group = keymap_add(&index->groups, keys[i]);

        if (!group)
            return false;
        if (group->values[GROUP_SIZE]++ == 0)
            group->values[GROUP_START] = (int64_t)row;
        ids[row] = keymap_id(&index->groups, group);
    }
    return !index->scratch.failed;
}

static long double numeric_value(const struct datum *datum)
{
    return datum->type == SQLITE_FLOAT ? (long double)datum->real : (long double)datum->integer;
}

/* A column holds text or numbers, never both. */
static int compare_data(const struct datum *a, const struct datum *b)
{
    if (!a->type || !b->type)
        return !b->type - !a->type;
    if (a->type == SQLITE_TEXT)
        return slice_compare(slice_of(a->text, a->len), slice_of(b->text, b->len));
    return (numeric_value(a) > numeric_value(b)) - (numeric_value(a) < numeric_value(b));
}

static int by_first_row(const void *left, const void *right, void *context)
{
    const struct index *index = context;
    size_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;

    for (size_t i = 0; i < index->key.count; i++) {
        int order = compare_data(datum_at(index, i, a), datum_at(index, i, b));

        if (order)
            return (order < 0) == index->key.terms[i].is_descending ? 1 : -1;
    }
    return 0;
}

/* `rows` first holds each group's first row, to put the groups in order. */
static void place_rows(struct index *index, const int64_t *ids, size_t count)
{
    const struct keymap *groups = &index->groups;
    size_t listed = 0;
    int64_t end = 0;

    for (const struct entry *group = NULL; (group = keymap_next(groups, group));)
        index->rows[listed++] = (uint32_t)group->values[GROUP_START];
    if (index->key.is_ordered)
        qsort_r(index->rows, listed, sizeof *index->rows, by_first_row, index);
    for (size_t i = 0; i < listed; i++) {
        struct entry *group = keymap_entry(groups, ids[index->rows[i]]);

        for (int64_t j = 0; index->leaders && j < group->values[GROUP_SIZE]; j++)
            index->leaders[end + j] = index->rows[i];
        end += group->values[GROUP_SIZE];
        group->values[GROUP_START] = end;
    }
    while (count--)
        index->rows[--keymap_entry(groups, ids[count])->values[GROUP_START]] = (uint32_t)count;
}

static bool build(struct index *index)
{
    size_t count = index->source->table->row_count;
    AUTO_ARENA struct arena arena = {0};
    int64_t *ids = arena_alloc(&arena, count, sizeof *ids);
    struct error err;

    index->rows = source_allocate(index->source, sizeof *index->rows);
    if (index->key.is_ordered)
        index->leaders = source_allocate(index->source, sizeof *index->leaders);
    if (!ids || !index->rows || (index->key.is_ordered && !index->leaders) ||
        !keymap_init(&index->groups, GROUP_VALUES, 0, &err))
        return false;
    for (size_t row = 0; row < count; row += BATCH_ROWS)
        if (!group_batch(index, row, count - row < BATCH_ROWS ? count - row : BATCH_ROWS, ids))
            return false;
    place_rows(index, ids, count);
    return true;
}

static bool keys_equal(const struct index_key *a, const struct index_key *b)
{
    return a->count == b->count && a->is_ordered == b->is_ordered &&
           memcmp(a->terms, b->terms, a->count * sizeof a->terms[0]) == 0;
}

struct index *index_get(struct source *source, const struct index_key *key)
{
    struct index *index = source->indexes;

    while (index && !keys_equal(&index->key, key))
        index = index->next;
    if (index || !(index = arena_alloc(&source->arena, 1, sizeof *index)))
        return index;
    *index = (struct index){source->indexes, source, *key, .scratch = buffer_new(KEY_BUFFER_BYTES)};
    source->indexes = index;
    return build(index) ? index : NULL;
}

struct row_list index_rows(const struct index *index)
{
    return (struct row_list){index->rows, index->source->table->row_count, index->leaders};
}

struct datum datum_of_value(sqlite3_value *value)
{
    struct datum datum = {.type = (uint32_t)sqlite3_value_type(value)};

    if (datum.type == SQLITE_INTEGER) {
        datum.integer = sqlite3_value_int64(value);
    } else if (datum.type == SQLITE_FLOAT) {
        datum.real = sqlite3_value_double(value);
    } else if (datum.type == SQLITE_TEXT) {
        datum.text = sqlite3_value_text(value);
        datum.len = (uint32_t)sqlite3_value_bytes(value);
    } else if (datum.type == SQLITE_NULL) {
        datum.type = 0;
    }
    return datum;
}

bool index_find(struct index *index, sqlite3_value **values, struct row_list *out)
{
    buffer_clear(&index->scratch);
    for (size_t i = 0; i < index->key.count; i++) {
        struct datum datum = datum_of_value(values[i]);

        if (datum.type == SQLITE_TEXT && !datum.text)
            return false;
        encode(index->key.terms[i].is_numeric ? as_number(datum) : datum, &index->scratch);
    }
    const struct entry *group =
        keymap_find(&index->groups, keymap_hash(&index->groups, buffer_slice(&index->scratch)));

    *out = group ? (struct row_list){index->rows + group->values[GROUP_START],
                                     (size_t)group->values[GROUP_SIZE], NULL}
                 : (struct row_list){0};
    return !index->scratch.failed;
}
