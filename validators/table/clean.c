#include "validators/table/clean.h"

#include "common/policy/clean_csv.h"

static bool is_declared(const struct schema *schema, const struct header *header, size_t at)
{
    for (size_t i = 0; i < schema->field_count; i++)
        if (header->positions[i] == at)
            return true;
    return false;
}

bool clean_begin(struct writer *out, const struct input *input, const struct header *header,
                 struct arena *arena, struct clean *clean, struct error *err)
{
    size_t width = input->all_columns ? record_used_width(&header->record) : 0;

    *clean = (struct clean){.out = out, .schema = &input->schema};
    if (!(clean->others = arena_alloc(arena, width, sizeof *clean->others)))
        return fail_memory(err);
    for (size_t i = 0; i < input->schema.field_count; i++) {
        writer_add_text(out, i ? "," : "");
        clean_add_text(out, slice_text(input->schema.fields[i].name));
    }
    for (size_t at = 0; at < width; at++) {
        struct slice heading = cell_trim(header->record.cells[at]);

        if (is_declared(&input->schema, header, at))
            continue;
        clean->others[clean->other_count++] = at;
        writer_add_byte(out, ',');
        if (heading.len)
            clean_add_text(out, heading);
        else
            writer_printf(out, "column_%zu", at + 1);
    }
    writer_add_byte(out, '\n');
    return true;
}

void clean_add(const struct clean *clean, const struct cell *row, const struct record *record)
{
    struct writer *out = clean->out;
    uint64_t start = writer_position(out);

    for (size_t i = 0; i < clean->schema->field_count; i++) {
        if (i)
            writer_add_byte(out, ',');
        clean_add_cell(out, &clean->schema->fields[i], &row[i]);
    }
    for (size_t i = 0; i < clean->other_count; i++) {
        writer_add_byte(out, ',');
        clean_add_text(out, cell_trim(record_cell(record, clean->others[i])));
    }
    clean_end_row(out, start);
}
