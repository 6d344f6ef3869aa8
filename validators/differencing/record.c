#include "validators/differencing/record.h"

#include <stdio.h>

#include "common/crypto/digest.h"
#include "common/wire/pack.h"
#include "validators/differencing/shown.h"
#include "validators/lib/keys/key.h"

/* Short digests keep the record small. Among a million values, two collide once in 500 records. */
enum { KEPT_BYTES = 6 };

struct digested_row {
    int64_t group, contributor, amount;
};

struct recording {
    const struct totals_table *table;
    struct slice key;
    struct cell *cells;
    struct buffer scratch, rows;
};

static void recording_free(struct recording *recording)
{
    free(recording->cells);
    buffer_free(&recording->scratch);
    buffer_free(&recording->rows);
}

static bool list_shown(const struct request *request, const struct policy *policy,
                       struct totals_table *table, struct recording *recording, struct error *err)
{
    struct pack_entry file;
    struct slice pack, key;
    struct rows rows;
    uint64_t line;

    if (!request_pack(request, "tables", &pack, err) || !keymap_init(&table->groups, 0, 0, err))
        return false;
    while (pack_next(&pack, &file)) {
        if (policy_output(policy, file.name) != table->output)
            continue;
        if (!rows_open(file.bytes, table->output->schema.kinds, &rows, err))
            return false;
        while (rows_next(&rows, &line, recording->cells))
            if (!key_of(recording->cells, table->totals->group.output, &recording->scratch, &key,
                        err) ||
                !(keymap_intern(&table->groups, key) || fail_memory(err)))
                return false;
        if (!rows_finished(&rows, err))
            return false;
    }
    return true;
}

/* The key has a fixed length, so nothing that follows can pass for a part of it. */
static void begin_digest(struct recording *recording, char kind)
{
    buffer_clear(&recording->scratch);
    buffer_add(&recording->scratch, recording->key);
    buffer_add_byte(&recording->scratch, (uint8_t)kind);
}

static bool take_digest(const struct buffer *scratch, int64_t *out, struct error *err)
{
    struct digest digest;

    if (!buffer_ok(scratch, err) || !digest_bytes(buffer_slice(scratch), &digest, err))
        return false;
    *out = 0;
    for (size_t i = 0; i < KEPT_BYTES; i++)
        *out = *out << 8 | digest.bytes[i];
    return true;
}

/* 12.50 and 12.5 are one amount, whatever scale each policy declares. */
static void add_amount(struct buffer *out, const struct field *field, int64_t minor)
{
    int64_t scale = field->scale;

    for (; scale && minor % 10 == 0; scale--)
        minor /= 10;
    buffer_printf(out, "%lld/%lld", (long long)minor, (long long)scale);
}

/* A contributor is the same whether a policy reads its id as text or as a number. */
static void add_contributor(struct buffer *out, const struct cell *cell)
{
    if (cell->kind == CELL_INTEGER)
        buffer_printf(out, "%lld", (long long)cell->integer);
    else
        buffer_add(out, cell->text);
}

static bool digest_row(struct recording *recording, size_t amount, struct digested_row *out,
                       struct error *err)
{
    const struct totals_rule *totals = recording->table->totals;
    const struct cell *cells = recording->cells;
    struct buffer *scratch = &recording->scratch;

    if (totals->contributor == NO_COLUMN) {
        out->contributor = CONTRIBUTOR_EACH_ROW;
    } else if (cells[totals->contributor].kind == CELL_MISSING) {
        out->contributor = CONTRIBUTOR_NONE;
    } else {
        begin_digest(recording, 'c');
        add_contributor(scratch, &cells[totals->contributor]);
        if (!take_digest(scratch, &out->contributor, err))
            return false;
        out->contributor += CONTRIBUTOR_FIRST;
    }
    begin_digest(recording, 'a');
    if (amount != NO_COLUMN)
        add_amount(scratch, &totals->from->schema.fields[amount], cells[amount].integer);
    return take_digest(scratch, &out->amount, err);
}

static bool digest_rows(struct recording *recording, struct slice input, size_t amount,
                        struct error *err)
{
    const struct totals_rule *totals = recording->table->totals;
    const struct keymap *groups = &recording->table->groups;
    struct slice key;
    struct rows rows;
    uint64_t line;

    buffer_clear(&recording->rows);
    if (!rows_open(input, totals->from->schema.kinds, &rows, err))
        return false;
    while (rows_next(&rows, &line, recording->cells)) {
        if (!key_of(recording->cells, totals->group.input, &recording->scratch, &key, err))
            return false;
        const struct entry *group = keymap_find(groups, keymap_hash(groups, key));

        if (!group || !totals_keeps_row(totals, recording->cells))
            continue;
        struct digested_row row = {.group = keymap_id(groups, group) * MAX_TABLES +
                                            recording->table->index};

        if (!digest_row(recording, amount, &row, err))
            return false;
        buffer_add(&recording->rows, slice_of(&row, sizeof row));
    }
    return rows_finished(&rows, err) && buffer_ok(&recording->rows, err);
}

static int compare_rows(const void *left, const void *right)
{
    const struct digested_row *a = left, *b = right;

    if (a->group != b->group)
        return a->group < b->group ? -1 : 1;
    if (a->contributor != b->contributor)
        return a->contributor < b->contributor ? -1 : 1;
    return (a->amount > b->amount) - (a->amount < b->amount);
}

static void write_members(struct recording *recording, struct writer *out)
{
    struct digested_row *rows = (struct digested_row *)recording->rows.ptr;
    size_t count = recording->rows.len / sizeof *rows;
    struct pack_mark mark = pack_begin(out, slice_text(recording->table->output->pattern));
    struct rows_writer members = rows_begin(out, member_kinds);

    if (count)
        qsort(rows, count, sizeof *rows, compare_rows);
    for (size_t first = 0, next = 0; first < count; first = next) {
        while (next < count && compare_rows(&rows[first], &rows[next]) == 0)
            next++;
        const struct cell cells[MEMBER_CELLS] = {
            [MEMBER_GROUP] = {CELL_INTEGER, .integer = rows[first].group},
            [MEMBER_MINIMUM] = {CELL_INTEGER,
                                .integer = (int64_t)recording->table->totals->minimum_size},
            [MEMBER_AMOUNT] = {CELL_INTEGER, .integer = rows[first].amount},
            [MEMBER_CONTRIBUTOR] = {CELL_INTEGER, .integer = rows[first].contributor},
            [MEMBER_TIMES] = {CELL_INTEGER, .integer = (int64_t)(next - first)},
        };

        rows_add(&members, 0, cells);
    }
    rows_end(&members);
    pack_end(out, mark);
}

/* A table of counts alone has no amount to tell its rows by, so it borrows the input's first. */
static size_t first_amount(const struct schema *input)
{
    for (size_t i = 0; i < input->field_count; i++)
        if (input->fields[i].type == FIELD_NUMBER && input->fields[i].has_scale)
            return i;
    return NO_COLUMN;
}

bool record_groups(const struct request *request, const struct policy *policy,
                   struct totals_table *table, struct writer *out, struct error *err)
{
    const struct input *from = table->totals->from;
    size_t borrowed = first_amount(&from->schema);
    struct columns amounts = table->totals->sums.input.count ? table->totals->sums.input
                                                             : (struct columns){&borrowed, 1};
    AUTO(recording_free)
    struct recording recording = {
        table,
        slice_text(json_get_text(request->args, "key")),
        calloc(from->schema.field_count + table->output->schema.field_count, sizeof(struct cell)),
        buffer_new(KEY_BUFFER_BYTES),
        buffer_new(request->limits.worker_file_bytes),
    };
    char name[NAME_MAX_BYTES + sizeof "input:"];
    struct slice input;

    snprintf(name, sizeof name, "input:%s", from->name);
    if (!recording.cells)
        return fail_memory(err);
    if (!request_map(request, name, &input, err) ||
        !list_shown(request, policy, table, &recording, err))
        return false;
    for (size_t i = 0; i < amounts.count; i++) {
        if (!digest_rows(&recording, input, amounts.at[i], err))
            return false;
        write_members(&recording, out);
    }
    return true;
}
