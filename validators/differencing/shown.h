/* shown.h: the groups that tables of totals show, each as the keyed digests of its rows.
 *
 * A row is its contributor and its amount, and nothing else. So it is the same row in another
 * upload or under another policy, and wherever two groups share it, it cancels from their totals.
 * A table that names no contributor has only amounts, so it meets the others by amount alone.
 *
 *     groups  = a pack, with an entry for each summed column of each table, named for the table
 *     entry   = rows (wire/rows.h) of the MEMBER_ cells, in order of group; the line is not used
 *     history = a pack of `groups`, each named for its job after HISTORY_SENT or HISTORY_OTHER
 *
 * `groups` is stored: a change needs a reader for both forms. */
#pragma once

#include "common/base/buffer.h"
#include "common/wire/differencing.h"
#include "common/wire/rows.h"
#include "validators/lib/keys/keymap.h"

enum {
    MEMBER_GROUP,
    MEMBER_MINIMUM,
    MEMBER_CONTRIBUTOR,
    MEMBER_AMOUNT,
    MEMBER_TIMES,
    MEMBER_CELLS
};
extern const struct slice member_kinds;

/* In place of a contributor's digest: each row counts as one, or the row names none. */
enum { CONTRIBUTOR_EACH_ROW, CONTRIBUTOR_NONE, CONTRIBUTOR_FIRST };

struct shown_table {
    struct slice job; /* empty for the job that is being checked */
    struct slice name;
    bool was_sent; /* to everyone who is to get the new tables */
};

/* Rows and contributors are numbered from zero as they are met. */
struct member {
    uint32_t row, times;
    uint32_t group;
    uint32_t next; /* one more than the place of this row's member in an earlier group, or zero */
};

struct shown_group {
    size_t table;
    uint32_t first, count; /* of its members */
    uint64_t size;         /* in rows */
    uint64_t minimum;
    int64_t number; /* within its table */
    bool has_contributors;
};

struct shown_row {
    uint32_t contributor;
    bool is_shared; /* by amount alone, it is several contributors', and so counts for each row */
    uint32_t last;  /* one more than the place of its last member */
};

/* It starts zeroed but for `by_amount`. */
struct shown {
    bool by_amount;                              /* rows are told apart by their amounts alone */
    bool has_named, has_unnamed;                 /* some group has contributors; some has none */
    struct buffer tables, groups, members, rows; /* each an array */
    size_t group_count, row_count, contributor_count;
    struct keymap row_numbers, contributor_numbers;
};

#define AUTO_SHOWN AUTO(shown_free)
void shown_free(struct shown *shown);

/* The new groups come last. Both packs may be damaged, and are borrowed. */
MUST_USE bool shown_load(struct slice history, struct slice groups, struct shown *out,
                         struct error *err);

static inline const struct shown_group *shown_group(const struct shown *shown, size_t group)
{
    return (const struct shown_group *)shown->groups.ptr + group;
}

static inline const struct shown_table *shown_table_of(const struct shown *shown, size_t group)
{
    return (const struct shown_table *)shown->tables.ptr + shown_group(shown, group)->table;
}

static inline const struct member *shown_member(const struct shown *shown, size_t place)
{
    return (const struct member *)shown->members.ptr + place;
}

static inline struct shown_row *shown_row(const struct shown *shown, size_t row)
{
    return (struct shown_row *)shown->rows.ptr + row;
}
