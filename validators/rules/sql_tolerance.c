#include "validators/rules/sql_tolerance.h"

#include <math.h>

#include "validators/lib/keys/key.h"

/* A row of the query or of the output. */
struct record {
    int64_t group;           /* stands for all that must be equal exactly */
    struct position at;      /* in the output */
    size_t number;           /* among the output's rows */
    struct number amounts[]; /* one for each loose column */
};

struct matching {
    const struct rule_check *check;
    const struct sql_rule *rule;
    struct keyed_table output;
    size_t *loose, loose_count; /* positions among the rule's columns */
    size_t record_bytes;
    struct keymap groups;
    struct buffer key, expected, found;
    struct cell *row;
    int64_t *exact; /* for each of the output's rows, its loose columns */
    size_t rows_seen;
    struct rows_writer corrected;
    struct arena arena;
};

static void matching_free(struct matching *matching)
{
    keymap_free(&matching->groups);
    buffer_free(&matching->key);
    buffer_free(&matching->expected);
    buffer_free(&matching->found);
    arena_free(&matching->arena);
}

static size_t loose_column(const struct matching *matching, size_t i)
{
    return matching->rule->columns.at[matching->loose[i]];
}

static const struct field *loose_field(const struct matching *matching, size_t i)
{
    return &matching->output.table->schema->fields[loose_column(matching, i)];
}

/* For `matching->row`. Of a loose cell, only whether it is missing must be equal. */
static struct record *add_record(struct matching *matching, struct buffer *list)
{
    struct record *record = buffer_extend(list, matching->record_bytes);

    if (!record)
        return NULL;
    for (size_t i = 0; i < matching->loose_count; i++) {
        struct cell *cell = &matching->row[loose_column(matching, i)];

        record->amounts[i] = number_decimal(cell->integer, loose_field(matching, i)->scale);
        cell->integer = 0;
    }
    buffer_clear(&matching->key);
    key_encode(matching->row, matching->rule->columns, &matching->key);
    record->group =
        matching->key.failed ? 0 : keymap_intern(&matching->groups, buffer_slice(&matching->key));
    return record->group ? record : NULL;
}

static bool add_expected(struct matching *matching, const struct database *database,
                         struct result_column *columns, struct error *err)
{
    for (size_t i = 0; i < matching->rule->columns.count; i++)
        if (!result_cell(database, &columns[i], result_datum(database, columns[i].position),
                         &matching->row[matching->rule->columns.at[i]]))
            return fail_as(err, ERROR_BAD_INPUT, "the query gives a value that %s cannot hold",
                           columns[i].field->name);
    struct record *record = add_record(matching, &matching->expected);

    if (!record)
        return fail_memory(err);
    for (size_t i = 0; i < matching->loose_count; i++) {
        const struct result_column *column = &columns[matching->loose[i]];
        struct datum datum = result_datum(database, column->position);

        if (datum.type == SQLITE_FLOAT)
            record->amounts[i] =
                number_multiply(number_of_double(&database->known, datum.real),
                                number_decimal(1, column->is_minor ? column->field->scale : 0));
    }
    return true;
}

static bool add_found(void *context, const struct row *row, struct error *err)
{
    struct matching *matching = context;

    memcpy(matching->row, row->cells,
           matching->output.table->schema->field_count * sizeof *row->cells);
    struct record *record = add_record(matching, &matching->found);

    if (!record)
        return fail_memory(err);
    record->at = (struct position){row->file, row->line};
    record->number = matching->rows_seen++;
    return true;
}

static int by_amounts(const void *left, const void *right, void *context)
{
    const struct matching *matching = context;
    const struct record *a = left, *b = right;

    if (a->group != b->group)
        return a->group < b->group ? -1 : 1;
    for (size_t i = 0; i < matching->loose_count; i++) {
        long double gap = number_value(number_subtract(a->amounts[i], b->amounts[i]));

        if (gap != 0)
            return gap < 0 ? -1 : 1;
    }
    return 0;
}

static struct number tolerance_of(const struct matching *matching, size_t i)
{
    return number_decimal(matching->rule->tolerances[matching->loose[i]], TOLERANCE_SCALE);
}

/* Notes the exact values, if `found` is near enough to them. */
static bool settle(struct matching *matching, const struct record *expected,
                   const struct record *found)
{
    int64_t *exact = &matching->exact[found->number * matching->loose_count];

    for (size_t i = 0; i < matching->loose_count && expected->group == found->group; i++) {
        struct number gap = number_subtract(found->amounts[i], expected->amounts[i]);
        unsigned scale = loose_field(matching, i)->scale;

        if (fabsl(number_value(gap)) > number_value(tolerance_of(matching, i)) ||
            !number_to_minor(number_round(expected->amounts[i], (int)scale, ROUND_HALF_UP), scale,
                             &exact[i]))
            return false;
    }
    return expected->group == found->group;
}

static struct slice sorted(struct matching *matching, struct buffer *list)
{
    if (list->len)
        qsort_r(list->ptr, list->len / matching->record_bytes, matching->record_bytes, by_amounts,
                matching);
    return buffer_slice(list);
}

static struct phrase quote_record(struct matching *matching, const struct record *record)
{
    const struct keymap *groups = &matching->groups;

    key_decode(keymap_key(groups, keymap_entry(groups, record->group)), matching->rule->columns,
               matching->row);
    for (size_t i = 0; i < matching->loose_count; i++) {
        struct cell *cell = &matching->row[loose_column(matching, i)];
        unsigned scale = loose_field(matching, i)->scale;

        if (!number_to_minor(number_round(record->amounts[i], (int)scale, ROUND_HALF_UP), scale,
                             &cell->integer))
            return (struct phrase){""};
    }
    buffer_clear(&matching->key);
    key_encode(matching->row, matching->rule->columns, &matching->key);
    return quote_key(matching->check, matching->output, buffer_slice(&matching->key));
}

/* Rows that differ only in loose columns are paired in order of size. True if all have a partner.
 */
static bool pair_rows(struct matching *matching)
{
    struct slice expected = sorted(matching, &matching->expected);
    struct slice found = sorted(matching, &matching->found);
    struct fault surplus = {0}, omitted = {0};

    while (expected.len || found.len) {
        const struct record *want = (const void *)expected.ptr, *have = (const void *)found.ptr;
        int order = !found.len                             ? -1
                    : !expected.len                        ? 1
                    : settle(matching, want, have)         ? 0
                    : by_amounts(want, have, matching) < 0 ? -1
                                                           : 1;

        if (order < 0 && fault_count(&omitted, slice_text(matching->output.table->name), 0))
            omitted.example = quote_record(matching, want);
        if (order > 0 && fault_count(&surplus, have->at.file, have->at.line))
            surplus.example = quote_record(matching, have);
        expected = slice_skip(expected, order <= 0 ? matching->record_bytes : 0);
        found = slice_skip(found, order >= 0 ? matching->record_bytes : 0);
    }
    fault_report(
        matching->check, &surplus,
        (struct wording){.what = "that the rule's query does not give within its tolerance"});
    fault_report(matching->check, &omitted,
                 (struct wording){.what = "of the rule's query left out"});
    return !surplus.count && !omitted.count;
}

static bool correct_row(void *context, const struct row *row, struct error *err)
{
    struct matching *matching = context;
    const int64_t *exact = &matching->exact[matching->rows_seen++ * matching->loose_count];

    (void)err;
    memcpy(matching->row, row->cells, matching->corrected.width * sizeof *row->cells);
    for (size_t i = 0; i < matching->loose_count; i++)
        matching->row[loose_column(matching, i)].integer = exact[i];
    rows_add(&matching->corrected, row->line, matching->row);
    return true;
}

static bool correct_table(struct matching *matching, struct error *err)
{
    struct evidence *evidence = matching->check->evidence;
    const struct table *table = matching->output.table;

    matching->rows_seen = 0;
    for (struct table_part *part = table->parts; part < table->parts + table->part_count; part++) {
        struct table one = {.schema = table->schema, .parts = part, .part_count = 1};

        matching->corrected = rows_begin(evidence->spare, table->schema->kinds);
        if (!scan_table((struct keyed_table){.table = &one}, NULL, correct_row, matching, err))
            return false;
        rows_end(&matching->corrected);
        if (!evidence_take_spare(evidence, &part->bytes, err) ||
            !rows_open(part->bytes, table->schema->kinds, &part->rows, err))
            return false;
    }
    return true;
}

static bool matching_open(struct matching *matching, struct result_column *columns,
                          struct error *err)
{
    const struct table *table = matching->output.table;
    struct arena *arena = &matching->arena;
    size_t width = table->schema->field_count;

    matching->key = matching->expected = matching->found =
        buffer_new(matching->check->evidence->limits.worker_file_bytes);
    matching->loose = arena_alloc(arena, width, sizeof *matching->loose);
    matching->row = arena_alloc(arena, width, sizeof *matching->row);
    if (!matching->loose || !matching->row)
        return fail_memory(err);
    for (size_t i = 0; i < matching->rule->columns.count; i++)
        if ((columns[i].may_round = matching->rule->tolerances[i] > 0))
            matching->loose[matching->loose_count++] = i;
    matching->record_bytes = sizeof(struct record) + matching->loose_count * sizeof(struct number);
    matching->exact =
        arena_alloc(arena, table->row_count * matching->loose_count, sizeof *matching->exact);
    return matching->exact ? keymap_init(&matching->groups, 0, table->row_count, err)
                           : fail_memory(err);
}

bool tolerance_check(const struct rule_check *check, const struct rule *rule,
                     struct database *database, struct result_column *columns, struct error *err)
{
    AUTO(matching_free)
    struct matching matching = {
        check, &rule->sql,
        .output = {evidence_output(check->evidence, rule->output), rule->sql.columns}};

    if (!matching_open(&matching, columns, err))
        return false;
    for (uint64_t rows = 1; database_next(database); rows++)
        if (!add_expected(&matching, database, columns, err) ||
            (rows > matching.output.table->row_count &&
             !result_within_rows(&check->evidence->limits, rows, err)))
            return false;
    return database_finish(database, err) &&
           scan_table((struct keyed_table){.table = matching.output.table}, NULL, add_found,
                      &matching, err) &&
           (!pair_rows(&matching) || correct_table(&matching, err));
}
