#include "common/policy/clean_csv.h"

#include "common/base/decimal.h"

static bool needs_quotes(struct slice text)
{
    static const bool special[256] = {[','] = true, ['"'] = true, ['\n'] = true, ['\r'] = true};
    bool found = false;

    for (size_t i = 0; i < text.len; i++)
        found |= special[text.ptr[i]];
    return found;
}

void clean_add_text(struct writer *out, struct slice text)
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

void clean_add_cell(struct writer *out, const struct field *field, const struct cell *cell)
{
    if (cell->kind == CELL_TEXT)
        clean_add_text(out, cell->text);
    else if (cell->kind == CELL_INTEGER && field->type == FIELD_BOOLEAN)
        writer_add_text(out, cell->integer ? "true" : "false");
    else if (cell->kind == CELL_INTEGER)
        writer_add_text(out, decimal_format(cell->integer, field->scale).text);
}

void clean_end_row(struct writer *out, uint64_t start)
{
    if (writer_position(out) == start) /* readers would skip it as a blank line */
        writer_add(out, SLICE("\"\""));
    writer_add_byte(out, '\n');
}

void clean_add_header(struct writer *out, const struct schema *schema)
{
    for (size_t i = 0; i < schema->field_count; i++) {
        writer_add_text(out, i ? "," : "");
        clean_add_text(out, slice_text(schema->fields[i].name));
    }
    writer_add_byte(out, '\n');
}

void clean_add_row(struct writer *out, const struct schema *schema, const struct cell *row)
{
    uint64_t start = writer_position(out);

    for (size_t i = 0; i < schema->field_count; i++) {
        writer_add_text(out, i ? "," : "");
        clean_add_cell(out, &schema->fields[i], &row[i]);
    }
    clean_end_row(out, start);
}
