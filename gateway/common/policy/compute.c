/* `compute`: which fields an expression reads.
 *
 * The SQL engine is given those fields and no others, so a spelling that is not recognised here is
 * an unknown column there, and never a way past a field's protection. */
#include "common/base/scan.h"
#include "common/policy/parse.h"

static bool is_word(uint8_t byte)
{
    return is_letter(byte) || is_digit(byte) || byte == '_' || byte == '$' || byte > INT8_MAX;
}

/* Takes the next name, bare or in any of SQL's quotes. Text in single quotes is no name. */
static bool take_name(struct slice *text, struct slice *name)
{
    while (text->len) {
        uint8_t first = text->ptr[0];

        if (is_word(first)) {
            *name = scan_while(text, is_word);
            return true;
        }
        *text = slice_skip(*text, 1);
        if (!strchr("'\"`[", first))
            continue;
        slice_split(text, first == '[' ? ']' : first, name);
        if (first != '\'')
            return true;
    }
    return false;
}

static bool mentions(const char *expression, const struct field *field)
{
    struct slice rest = slice_text(expression), wanted = slice_text(field->name), name;

    while (take_name(&rest, &name))
        if (slice_equal_nocase(name, wanted) ||
            (field->has_scale && slice_equal_nocase(slice_head(name, wanted.len), wanted) &&
             slice_equal_nocase(slice_skip(name, wanted.len), SLICE("_minor"))))
            return true;
    return false;
}

static bool find_operands(struct field *fields, size_t count, size_t at, struct arena *arena,
                          struct error *err)
{
    struct field *field = &fields[at];
    size_t *operands = arena_alloc(arena, count, sizeof *operands);

    if (!operands)
        return fail_memory(err);
    field->operands.at = operands;
    for (size_t i = 0; i < count; i++) {
        if ((fields[i].compute && i >= at) || !mentions(field->compute, &fields[i]))
            continue;
        operands[field->operands.count++] = i;
        field->never_release |= fields[i].never_release;
    }
    return true;
}

bool computes_parse(struct node list, enum table_role role, struct arena *arena,
                    struct field *fields, size_t count, struct error *err)
{
    size_t computed = 0;

    for (size_t i = 0; i < count; i++)
        if (!node_text(node_get(node_at(list, i), "compute"), &fields[i].compute, err))
            return false;
    for (size_t i = 0; i < count; i++) {
        struct node node = node_get(node_at(list, i), "compute");

        if (!fields[i].compute)
            continue;
        if (role != TABLE_INPUT)
            return node_fail(node, err, "compute makes a column of an input, and not of an output");
        if (++computed == count)
            return node_fail(node, err, "an input needs a field that is read from its file");
        if (computed > INPUT_MAX_COMPUTED)
            return node_fail(node, err, "an input has at most %d computed fields",
                             INPUT_MAX_COMPUTED);
        if (!find_operands(fields, count, i, arena, err))
            return false;
    }
    return true;
}

bool input_has_computed(const struct input *input)
{
    for (size_t i = 0; i < input->schema.field_count; i++)
        if (input->schema.fields[i].compute)
            return true;
    return false;
}
