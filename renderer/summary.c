#include "renderer/summary.h"

struct tally {
    struct summary *groups;
    struct summary_line others, total;
    const struct field *by;
    const struct table *layout;
};

static void add_row(struct summary_line *line, const struct table *layout, const struct cell *cells)
{
    line->rows++;
    for (size_t i = 0; i < layout->total_count; i++) {
        sum_t value = cells[layout->totals[i].column].integer;

        line->sums[i] += layout->totals[i].is_gross && value < 0 ? -value : value;
    }
}

static void move_to_others(struct tally *tally, struct summary_line *line)
{
    tally->others.rows += line->rows;
    for (size_t i = 0; i < tally->layout->total_count; i++) {
        tally->others.sums[i] += line->sums[i];
        line->sums[i] = 0;
    }
}

/* The lowest values get the lines, whichever row they come in. */
static struct summary_line *line_for(struct tally *tally, const struct cell *value)
{
    struct summary *groups = tally->groups;
    size_t at = 0;
    int order = 1;

    while (at < groups->count &&
           (order = table_compare_values(tally->by, value, &groups->lines[at].value)) > 0)
        at++;
    if (order == 0)
        return &groups->lines[at];
    if (at == SUMMARY_MAX_GROUPS)
        return &tally->others;
    if (groups->count == SUMMARY_MAX_GROUPS)
        move_to_others(tally, &groups->lines[--groups->count]);
    sum_t *unused = groups->lines[groups->count].sums;

    for (size_t i = groups->count++; i > at; i--)
        groups->lines[i] = groups->lines[i - 1];
    groups->lines[at] = (struct summary_line){.value = *value, .sums = unused};
    return &groups->lines[at];
}

bool summary_make(const struct table *table, struct arena *arena, struct summary *out,
                  struct error *err)
{
    size_t by = table->layout->summary_by, width = table->total_count;
    struct tally tally = {.groups = out, .layout = table};
    sum_t *sums = arena_alloc(arena, COUNT(out->lines) * width, sizeof *sums);

    if (!sums)
        return fail_memory(err);
    *out = (struct summary){0};
    for (size_t i = 0; i < SUMMARY_MAX_GROUPS; i++, sums += width)
        out->lines[i].sums = sums;
    tally.others = (struct summary_line){.label = "All others", .sums = sums};
    tally.total = (struct summary_line){.label = table_total_label(table), .sums = sums + width};
    tally.by = by == NO_COLUMN ? NULL : &table->schema->fields[by];
    for (size_t row = 0; row < table->row_count; row++) {
        const struct cell *cells = table_row(table, row);

        add_row(&tally.total, tally.layout, cells);
        if (tally.by)
            add_row(line_for(&tally, &cells[by]), tally.layout, cells);
    }
    if (tally.others.rows)
        out->lines[out->count++] = tally.others;
    out->lines[out->count++] = tally.total;
    return true;
}
