#include "validators/differencing/subtract.h"

#include <sys/param.h>

#include "common/base/arena.h"

/* Another group, as seen from the one that is being subtracted from. */
struct neighbour {
    uint64_t shared; /* rows */
    bool is_taken;
};

struct search {
    const struct shown *shown;
    disclosure_fn *report;
    void *context;
    bool *is_new, *is_near_new;

    size_t whole;
    struct neighbour *neighbours; /* by group */
    size_t *near, near_count;     /* the groups of other tables that share a row with it */

    /* What is left of it: by row; for each contributor, how many of their rows; and in all. */
    int64_t *left;
    uint32_t *rows_of;
    uint64_t rows_left, contributors_left;

    uint64_t pair, *met_in; /* pairs are counted; for each contributor, the last that met them */
};

#define FOR_MEMBERS(each, shown, group)                                                            \
    for (const struct member *(each) = shown_member(shown, shown_group(shown, group)->first),      \
                             *end = (each) + shown_group(shown, group)->count;                     \
         (each) < end; (each)++)

/* A row that is left a negative number of times is in the difference just the same. */
static void change_row(struct search *search, uint32_t row, int64_t change)
{
    uint32_t contributor = shown_row(search->shown, row)->contributor;
    int64_t before = llabs(search->left[row]), after = llabs(search->left[row] += change);

    search->rows_left += (uint64_t)(after - before);
    if (contributor == CONTRIBUTOR_EACH_ROW)
        search->contributors_left += (uint64_t)(after - before);
    else if (contributor != CONTRIBUTOR_NONE && !before)
        search->contributors_left += search->rows_of[contributor]++ == 0;
    else if (contributor != CONTRIBUTOR_NONE && !after)
        search->contributors_left -= --search->rows_of[contributor] == 0;
}

static void add_group(struct search *search, size_t group, int sign)
{
    FOR_MEMBERS (member, search->shown, group)
        change_row(search, member->row, sign * (int64_t)member->times);
}

static bool fits(const struct search *search, size_t group)
{
    FOR_MEMBERS (member, search->shown, group)
        if (search->left[member->row] < member->times)
            return false;
    return true;
}

static void find_neighbours(struct search *search, size_t whole)
{
    const struct shown *shown = search->shown;

    while (search->near_count)
        search->neighbours[search->near[--search->near_count]] = (struct neighbour){0};
    search->whole = whole;
    FOR_MEMBERS (own, shown, whole)
        for (uint32_t at = shown_row(shown, own->row)->last; at;
             at = shown_member(shown, at - 1)->next) {
            const struct member *other = shown_member(shown, at - 1);

            if (shown_group(shown, other->group)->table == shown_group(shown, whole)->table)
                continue;
            if (!search->neighbours[other->group].shared)
                search->near[search->near_count++] = other->group;
            search->neighbours[other->group].shared += MIN(own->times, other->times);
        }
}

static bool is_inside(const struct search *search, size_t group)
{
    return search->neighbours[group].shared == shown_group(search->shown, group)->size;
}

static bool is_same(const struct search *search, size_t group)
{
    return is_inside(search, group) && shown_group(search->shown, group)->size ==
                                           shown_group(search->shown, search->whole)->size;
}

/* `found` has its parts, and the highest minimum among them. */
static bool judge(const struct search *search, struct disclosure found, struct error *err)
{
    found.whole = search->whole;
    found.contributors = search->contributors_left;
    found.minimum = MAX(found.minimum, shown_group(search->shown, found.whole)->minimum);
    return !search->rows_left || found.contributors >= found.minimum ||
           !(search->is_new[found.whole] || search->is_new[found.part]) ||
           search->report(search->context, &found, err);
}

/* Stops as soon as the part has too many contributors outside the whole, so that groups which
 * merely cross cost little. */
static bool try_pair(struct search *search, size_t part, struct error *err)
{
    const struct shown *shown = search->shown;
    struct disclosure found = {
        .part = part, .part_count = 1, .minimum = shown_group(shown, part)->minimum};
    uint64_t minimum = MAX(found.minimum, shown_group(shown, search->whole)->minimum), outside = 0;

    search->pair++;
    FOR_MEMBERS (member, shown, part) {
        uint32_t contributor = shown_row(shown, member->row)->contributor;

        if (search->left[member->row] >= member->times || contributor == CONTRIBUTOR_NONE ||
            (contributor != CONTRIBUTOR_EACH_ROW && search->met_in[contributor] == search->pair))
            continue;
        search->met_in[contributor] = search->pair;
        if (++outside >= minimum)
            return true;
    }
    add_group(search, part, -1);
    bool is_judged = judge(search, found, err);

    add_group(search, part, 1);
    return is_judged;
}

/* Takes away each neighbour that still fits: those of `table`, or with SIZE_MAX any. */
static void take_parts(struct search *search, size_t table, struct disclosure *found)
{
    for (const size_t *part = search->near; part < search->near + search->near_count; part++) {
        const struct shown_group *group = shown_group(search->shown, *part);

        if ((table != SIZE_MAX && group->table != table) || !is_inside(search, *part) ||
            is_same(search, *part) || search->neighbours[*part].is_taken || !fits(search, *part))
            continue;
        add_group(search, *part, -1);
        search->neighbours[*part].is_taken = true;
        if (!found->part_count++ || (search->is_new[*part] && !search->is_new[found->part]))
            found->part = *part;
        found->minimum = MAX(found->minimum, group->minimum);
    }
}

static bool try_parts(struct search *search, size_t table, struct error *err)
{
    struct disclosure found = {0};

    take_parts(search, table, &found);
    size_t own = found.part_count;
    bool is_judged = own < 2 || judge(search, found, err);

    take_parts(search, SIZE_MAX, &found);
    is_judged = is_judged && (found.part_count == own || judge(search, found, err));
    for (const size_t *part = search->near; part < search->near + search->near_count; part++)
        if (search->neighbours[*part].is_taken) {
            add_group(search, *part, 1);
            search->neighbours[*part].is_taken = false;
        }
    return is_judged;
}

/* By table, the newest first, and the larger groups of each first. */
static int compare_parts(const void *left, const void *right, void *shown)
{
    const struct shown_group *a = shown_group(shown, *(const size_t *)left);
    const struct shown_group *b = shown_group(shown, *(const size_t *)right);

    if (a->table != b->table)
        return a->table > b->table ? -1 : 1;
    if (a->size != b->size)
        return a->size > b->size ? -1 : 1;
    return (a > b) - (a < b);
}

static bool search_from(struct search *search, size_t whole, struct error *err)
{
    const struct shown *shown = search->shown;
    bool is_new = search->is_new[whole], has_new_part = false, is_judged = true;
    size_t last_table = SIZE_MAX;

    find_neighbours(search, whole);
    qsort_r(search->near, search->near_count, sizeof *search->near, compare_parts, (void *)shown);
    add_group(search, whole, 1);

    /* One group less another. Each pair is tried from its larger side. */
    for (const size_t *part = search->near; is_judged && part < search->near + search->near_count;
         part++) {
        uint64_t size = shown_group(shown, *part)->size, own = shown_group(shown, whole)->size;

        has_new_part |= search->is_new[*part] && is_inside(search, *part);
        if ((is_new || search->is_new[*part]) && (size < own || (size == own && *part < whole)))
            is_judged = try_pair(search, *part, err);
    }

    /* The group less those inside it, starting from each table in turn. */
    for (size_t i = 0; is_judged && (is_new || has_new_part) && i < search->near_count; i++) {
        size_t table = shown_group(shown, search->near[i])->table;

        if (table != last_table && is_inside(search, search->near[i]))
            is_judged = try_parts(search, last_table = table, err);
    }
    add_group(search, whole, -1);
    return is_judged;
}

/* Only a new group, or one that shares a row with a new group, can be part of anything new. */
static void mark_new(struct search *search, size_t group)
{
    find_neighbours(search, group);
    for (size_t i = 0; i < search->near_count; i++)
        if (shown_table_of(search->shown, search->near[i])->was_sent &&
            is_same(search, search->near[i]))
            return;
    search->is_new[group] = search->is_near_new[group] = true;
    for (size_t i = 0; i < search->near_count; i++)
        search->is_near_new[search->near[i]] = true;
}

bool subtract_groups(const struct shown *shown, disclosure_fn *report, void *context,
                     struct error *err)
{
    AUTO_ARENA struct arena arena = {0};
    size_t groups = shown->group_count;
    struct search search = {
        shown,
        report,
        context,
        .is_new = arena_alloc(&arena, groups, sizeof(bool)),
        .is_near_new = arena_alloc(&arena, groups, sizeof(bool)),
        .neighbours = arena_alloc(&arena, groups, sizeof(struct neighbour)),
        .near = arena_alloc(&arena, groups, sizeof(size_t)),
        .left = arena_alloc(&arena, shown->row_count, sizeof(int64_t)),
        .rows_of = arena_alloc(&arena, shown->contributor_count, sizeof(uint32_t)),
        .met_in = arena_alloc(&arena, shown->contributor_count, sizeof(uint64_t)),
    };

    if (!search.is_new || !search.is_near_new || !search.neighbours || !search.near ||
        !search.left || !search.rows_of || !search.met_in)
        return fail_memory(err);
    for (size_t group = 0; group < groups; group++)
        if (!shown_table_of(shown, group)->job.len)
            mark_new(&search, group);
    for (size_t group = 0; group < groups; group++)
        if (search.is_near_new[group] && !search_from(&search, group, err))
            return false;
    return true;
}
