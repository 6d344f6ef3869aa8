#include "validators/schema/value.h"

#include <inttypes.h>

#include "validators/schema/number.h"

void tree_free(struct tree *tree)
{
    buffer_free(&tree->values);
    arena_free(&tree->arena);
}

static int compare_keys(const void *a, const void *b)
{
    return slice_compare((*(const struct value *const *)a)->key,
                         (*(const struct value *const *)b)->key);
}

const struct value **value_sorted_members(const struct value *object)
{
    const struct value **members = calloc(object->children + 1ul, sizeof(const struct value *));
    size_t count = 0;

    if (!members)
        return NULL;
    FOR_CHILDREN (member, object) {
        members[count++] = member;
    }
    qsort(members, count, sizeof(const struct value *), compare_keys);
    return members;
}

static void add_counted(struct slice text, struct buffer *out)
{
    buffer_add(out, slice_of(&text.len, sizeof text.len));
    buffer_add(out, text);
}

static void add_members(const struct value *object, struct buffer *out)
{
    AUTO_FREE const struct value **members = value_sorted_members(object);

    out->failed |= !members;
    for (size_t i = 0; members && i < object->children; i++) {
        add_counted(members[i]->key, out);
        value_add_canonical(members[i], out);
    }
}

void value_add_canonical(const struct value *value, struct buffer *out)
{
    buffer_add_byte(out, (uint8_t)value->type);
    buffer_add(out, slice_of(&value->children, sizeof value->children));
    if (value->type == VALUE_OBJECT) {
        add_members(value, out);
    } else if (value->type == VALUE_ARRAY) {
        FOR_CHILDREN (item, value) {
            value_add_canonical(item, out);
        }
    } else if (value->type == VALUE_NUMBER) {
        struct number number;

        number_read(value->text, &number);
        buffer_printf(out, "%c%.*se%" PRId64 ";", number.negative ? '-' : '+', (int)number.count,
                      number.digits, number.exponent);
    } else {
        add_counted(value->text, out);
    }
}

void pointer_add_step(const struct value *parent, const struct value *child, size_t index,
                      struct buffer *out)
{
    if (parent->type == VALUE_ARRAY) {
        buffer_printf(out, "/%zu", index);
        return;
    }
    buffer_add_byte(out, '/');
    for (size_t i = 0; i < child->key.len; i++) {
        uint8_t byte = child->key.ptr[i];

        if (byte == '~' || byte == '/')
            buffer_add_text(out, byte == '~' ? "~0" : "~1");
        else
            buffer_add_byte(out, byte);
    }
}

void pointer_add(const struct value *root, const struct value *value, struct buffer *out)
{
    while (root < value) {
        const struct value *child = root + 1;
        size_t index = 0;

        for (; value_after(child) <= value; index++)
            child = value_after(child);
        pointer_add_step(root, child, index, out);
        root = child;
    }
}
