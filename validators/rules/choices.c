/* The bound is the length of a code from which the job's choices could be told again: the number of
 * rows, then each chosen cell. No two tables that render differently have the same code. */
#include "validators/rules/choices.h"

#include "validators/rules/scan.h"

struct measure {
    const struct output *output;
    uint64_t bits;
};

static uint64_t bit_length(uint64_t number)
{
    return number ? 64 - (uint64_t)__builtin_clzll(number) : 0;
}

/* Seven bits to a byte, and the eighth to say that more follow. */
static uint64_t open_ended_bits(uint64_t number)
{
    return number ? 8 * ((bit_length(number) + 6) / 7) : 8;
}

/* How many values the field can have, the empty one too. Zero if they are not listed. */
static uint64_t count_options(const struct field *field)
{
    uint64_t count = 0;

    for (const char *const *choice = field->constraints.choices; choice && *choice; choice++)
        count++;
    if (!count && field->type == FIELD_BOOLEAN)
        count = 2;
    return count ? count + !field->constraints.required : 0;
}

static uint64_t cell_bits(const struct cell *cell)
{
    if (cell->kind == CELL_MISSING)
        return 1;
    if (cell->kind == CELL_TEXT)
        return 1 + open_ended_bits(cell->text.len) + 8 * cell->text.len;
    return 2 + open_ended_bits((uint64_t)(cell->integer < 0 ? ~cell->integer : cell->integer));
}

static bool is_chosen(const struct output *output, size_t column)
{
    return output->freedom.columns[column] != COVERAGE_RECOMPUTED;
}

static bool add_unlisted_cells(void *context, const struct row *row, struct error *err)
{
    struct measure *measure = context;
    const struct schema *schema = &measure->output->schema;

    (void)err;
    for (size_t i = 0; i < schema->field_count; i++)
        if (is_chosen(measure->output, i) && !schema->fields[i].constraints.choices &&
            schema->fields[i].type != FIELD_BOOLEAN)
            measure->bits += cell_bits(&row->cells[i]);
    return true;
}

static bool measure_table(const struct table *table, struct measure *measure, struct error *err)
{
    const struct output *output = measure->output;

    if (output->freedom.choices & CHOICE_ROWS)
        measure->bits += open_ended_bits(table->row_count);
    /* Which file each row is in. */
    if (table->part_count > 1)
        measure->bits += table->row_count * bit_length(table->part_count - 1);
    for (size_t i = 0; i < output->schema.field_count; i++) {
        uint64_t options = count_options(&output->schema.fields[i]);

        if (is_chosen(output, i) && options)
            measure->bits += table->row_count * bit_length(options - 1);
    }
    return scan_table((struct keyed_table){table, {0}}, NULL, add_unlisted_cells, measure, err);
}

bool choices_measure(const struct evidence *evidence, struct reply *reply, struct error *err)
{
    AUTO_JSON json_t *bits = json_object();

    for (size_t i = 0; i < evidence->policy.output_count; i++) {
        const struct output *output = &evidence->policy.outputs[i];
        struct measure measure = {output, 0};

        if (output->freedom.choices && output->kind == OUTPUT_TABLE && !output->original &&
            !(measure_table(evidence_output(evidence, output), &measure, err) &&
              json_put(bits, output->pattern, json_integer((json_int_t)measure.bits), err)))
            return false;
    }
    reply_data(reply, "chosen_bits", TAKE(bits));
    return true;
}
