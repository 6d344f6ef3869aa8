#include "validators/differencing/shown.h"

#include "common/wire/pack.h"

/* Places in the arrays fit 32 bits. The worker's own limit on memory comes first. */
#define ARRAY_MAX_BYTES (16 * GIB)

static const uint8_t kinds[MEMBER_CELLS] = {CELL_INTEGER, CELL_INTEGER, CELL_INTEGER, CELL_INTEGER,
                                            CELL_INTEGER};
const struct slice member_kinds = {kinds, MEMBER_CELLS};

void shown_free(struct shown *shown)
{
    buffer_free(&shown->tables);
    buffer_free(&shown->groups);
    buffer_free(&shown->members);
    buffer_free(&shown->rows);
    keymap_free(&shown->row_numbers);
    keymap_free(&shown->contributor_numbers);
}

/* The number of one digest, or of two together. A new one gets `*count`. */
static bool number_of(struct keymap *numbers, int64_t first, int64_t second, size_t *count,
                      uint32_t *out)
{
    const int64_t key[] = {first, second};
    struct entry *entry = keymap_add(numbers, keymap_hash(numbers, slice_of(key, sizeof key)));

    if (!entry)
        return false;
    if (!entry->values[0])
        entry->values[0] = (int64_t)++ * count;
    *out = (uint32_t)(entry->values[0] - 1);
    return true;
}

static void attribute(struct shown_row *row, uint32_t contributor)
{
    if (contributor == CONTRIBUTOR_EACH_ROW || contributor == row->contributor || row->is_shared)
        return;
    row->is_shared = row->contributor != CONTRIBUTOR_EACH_ROW;
    row->contributor = row->is_shared ? CONTRIBUTOR_EACH_ROW : contributor;
}

static bool add_member(struct shown *shown, const struct cell *cells, struct error *err)
{
    struct shown_group *group = (struct shown_group *)shown->groups.ptr + shown->group_count - 1;
    struct member member = {.times = (uint32_t)cells[MEMBER_TIMES].integer,
                            .group = (uint32_t)shown->group_count - 1};
    int64_t named = cells[MEMBER_CONTRIBUTOR].integer;
    size_t known_rows = shown->row_count;
    uint32_t contributor;

    if (!member.times)
        return fail(err, "a record of groups is damaged");
    if (!number_of(&shown->row_numbers, shown->by_amount ? 0 : named, cells[MEMBER_AMOUNT].integer,
                   &shown->row_count, &member.row) ||
        !number_of(&shown->contributor_numbers, named, 0, &shown->contributor_count, &contributor))
        return fail_memory(err);
    if (shown->row_count > known_rows)
        buffer_add(&shown->rows, slice_of(&(struct shown_row){0}, sizeof(struct shown_row)));
    if (!buffer_ok(&shown->rows, err))
        return false;
    struct shown_row *row = shown_row(shown, member.row);

    attribute(row, contributor);
    group->size += member.times;
    group->has_contributors = contributor != CONTRIBUTOR_EACH_ROW;
    *(group->has_contributors ? &shown->has_named : &shown->has_unnamed) = true;
    if (row->last > group->first) {
        ((struct member *)shown->members.ptr)[row->last - 1].times += member.times;
        return true;
    }
    member.next = row->last;
    row->last = group->first + ++group->count;
    buffer_add(&shown->members, slice_of(&member, sizeof member));
    return buffer_ok(&shown->members, err);
}

static bool add_column(struct shown *shown, struct slice bytes, struct error *err)
{
    struct shown_group group = {.table = shown->tables.len / sizeof(struct shown_table) - 1};
    struct cell cells[MEMBER_CELLS];
    struct rows rows;
    uint64_t line;

    if (!rows_open(bytes, member_kinds, &rows, err))
        return false;
    while (rows_next(&rows, &line, cells)) {
        if (rows.taken == 1 || cells[MEMBER_GROUP].integer != group.number) {
            group.number = cells[MEMBER_GROUP].integer;
            group.minimum = (uint64_t)cells[MEMBER_MINIMUM].integer;
            group.first = (uint32_t)(shown->members.len / sizeof(struct member));
            buffer_add(&shown->groups, slice_of(&group, sizeof group));
            shown->group_count++;
        }
        if (!buffer_ok(&shown->groups, err) || !add_member(shown, cells, err))
            return false;
    }
    return rows_finished(&rows, err);
}

/* The columns of one table lie side by side. */
static bool add_job(struct shown *shown, struct shown_table table, struct slice groups,
                    struct error *err)
{
    struct pack_entry column;

    if (!pack_check(groups, err))
        return false;
    while (pack_next(&groups, &column)) {
        if (!table.name.ptr || !slice_equal(table.name, column.name)) {
            table.name = column.name;
            buffer_add(&shown->tables, slice_of(&table, sizeof table));
        }
        if (!buffer_ok(&shown->tables, err) || !add_column(shown, column.bytes, err))
            return false;
    }
    return true;
}

bool shown_load(struct slice history, struct slice groups, struct shown *out, struct error *err)
{
    struct pack_entry job;
    uint32_t unused;

    out->tables = out->groups = out->members = out->rows = buffer_new(ARRAY_MAX_BYTES);
    if (!keymap_init(&out->row_numbers, 1, 0, err) ||
        !keymap_init(&out->contributor_numbers, 1, 0, err))
        return false;
    for (int64_t fixed = 0; fixed < CONTRIBUTOR_FIRST; fixed++)
        if (!number_of(&out->contributor_numbers, fixed, 0, &out->contributor_count, &unused))
            return fail_memory(err);
    while (pack_next(&history, &job)) {
        bool was_sent = slice_strip_prefix(&job.name, SLICE(HISTORY_SENT));

        if (!was_sent && !slice_strip_prefix(&job.name, SLICE(HISTORY_OTHER)))
            return fail(err, "a record of groups names no job");
        if (!add_job(out, (struct shown_table){job.name, .was_sent = was_sent}, job.bytes, err))
            return false;
    }
    return add_job(out, (struct shown_table){0}, groups, err);
}
