#include "validators/rules/job_order.h"

static int by_cells(const void *left, const void *right, void *width)
{
    const struct cell *a = left, *b = right;
    int order = 0;

    for (size_t i = 0; !order && i < *(const size_t *)width; i++)
        order = cell_compare(&a[i], &b[i]);
    return order;
}

static bool sort_part(struct evidence *evidence, struct table_part *part, struct slice kinds,
                      struct error *err)
{
    struct rows rows = part->rows;
    size_t width = kinds.len, count = 0;
    AUTO_ARENA struct arena arena = {0};
    struct cell *cells = arena_alloc(&arena, rows.count + 1, width * sizeof *cells);
    uint64_t line;

    if (!cells)
        return fail_memory(err);
    while (rows_next(&rows, &line, &cells[count * width]))
        count++;
    if (!rows_finished(&rows, err))
        return false;
    qsort_r(cells, count, width * sizeof *cells, by_cells, &width);
    struct rows_writer sorted = rows_begin(evidence->spare, kinds);

    for (size_t i = 0; i < count; i++)
        rows_add(&sorted, i + 1, &cells[i * width]);
    rows_end(&sorted);
    return evidence_take_spare(evidence, &part->bytes, err) &&
           rows_open(part->bytes, kinds, &part->rows, err);
}

bool job_order_forget(struct evidence *evidence, struct error *err)
{
    const struct policy *policy = &evidence->policy;

    for (const struct output *output = policy->outputs;
         output < policy->outputs + policy->table_count; output++) {
        struct table *table = evidence_output(evidence, output);

        if (!output_is_computed(output) && table->part_count &&
            !sort_part(evidence, table->parts, table->schema->kinds, err))
            return false;
    }
    return true;
}
