/* row_set.h: the rows that a person names in `skipRows` and `keepRows`, and offering them some. */
#pragma once

#include "common/policy/policy.h"
#include "validators/table/findings.h"

/* A text matches a whole cell, whatever its case. A star before or after it stands for any text.
 * The empty text matches every row. */
bool row_set_has(const struct row_set *set, const struct record *record);

static inline bool row_set_is_empty(const struct row_set *set)
{
    return !set->line_count && !(set->texts && set->texts[0]);
}

enum { ROW_LIST_MAX = 500 };

/* Rows of one kind, with the lines of the first. It starts zeroed. */
struct row_list {
    struct tally tally;
    uint64_t lines[ROW_LIST_MAX];
};

static inline void row_list_add(struct row_list *list, uint64_t line)
{
    if (list->tally.count < ROW_LIST_MAX)
        list->lines[list->tally.count] = line;
    tally_add(&list->tally, line, SLICE(""));
}

/* Adds the choice of naming them all under `key`, if they are all in the list. */
void row_list_offer(const struct row_list *list, const char *key, const char *label,
                    json_t **choices);
