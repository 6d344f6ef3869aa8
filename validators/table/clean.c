#include "validators/table/clean.h"

#include "common/base/decimal.h"
#include "validators/table/value.h"

static bool needs_quotes(struct slice text)
{
    static const bool special[256] = {[','] = true, ['"'] = true, ['\n'] = true, ['\r'] = true};
    bool found = false;

    for (size_t i = 0; i < text.len; i++)
        found |= special[text.ptr[i]];
    return found;
}

static void add_text(struct writer *out, struct slice text)
{
    struct slice piece;

    if (!needs_quotes(text)) {
        writer_add(out, text);
        return;
    }
    writer_add_byte(out, '"');
    while (slice_split(&text, '"', &piece)) {
        writer_add(out, piece);
        writer_add(out, SLICE("\"\""));
    }
    writer_add(out, piece);
    writer_add_byte(out, '"');
}

static void add_cell(struct writer *out, const struct field *field, const struct cell *cell)
{
    if (cell->kind == CELL_TEXT)
        add_text(out, cell->text);
    else if (cell->kind == CELL_INTEGER && field->type == FIELD_BOOLEAN)
        writer_add_text(out, cell->integer ? "true" : "false");
    else if (cell->kind == CELL_INTEGER)
        writer_add_text(out, decimal_format(cell->integer, value_scale(field)).text);
}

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
        add_text(out, slice_text(input->schema.fields[i].name));
    }
    for (size_t at = 0; at < width; at++) {
        struct slice heading = cell_trim(header->record.cells[at]);

        if (is_declared(&input->schema, header, at))
            continue;
        clean->others[clean->other_count++] = at;
        writer_add_byte(out, ',');
        if (heading.len)
            add_text(out, heading);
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
        add_cell(out, &clean->schema->fields[i], &row[i]);
    }
    for (size_t i = 0; i < clean->other_count; i++) {
        writer_add_byte(out, ',');
        add_text(out, cell_trim(record_cell(record, clean->others[i])));
    }
    if (writer_position(out) == start) /* readers would skip it as a blank line */
        writer_add(out, SLICE("\"\""));
    writer_add_byte(out, '\n');
}
