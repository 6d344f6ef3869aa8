/* value.h: a hostile JSON file, read strictly into one array of values. */
#pragma once

#include "common/base/arena.h"
#include "common/base/buffer.h"
#include "validators/lib/json/walk.h"

/* Its children follow it in the array, each with its own. */
struct value {
    struct slice key;  /* in its parent object */
    struct slice text; /* a string's characters, or any other scalar as it is written */
    uint32_t children, descendants;
    uint32_t line;
    enum value_type type;
};

static inline const struct value *value_after(const struct value *value)
{
    return value + 1 + value->descendants;
}

#define FOR_CHILDREN(child, parent)                                                                \
    for (const struct value *(child) = (parent) + 1; (child) < value_after(parent);                \
         (child) = value_after(child))

/* It starts zeroed. Text borrows from the bytes that were read. */
struct tree {
    struct buffer values;
    struct arena arena;
    uint64_t line; /* of the fault, after a failure */
};

#define AUTO_TREE AUTO(tree_free)
void tree_free(struct tree *tree);

/* A fault in `bytes` is ERROR_BAD_INPUT or ERROR_TOO_LARGE, and the error quotes none of them. */
MUST_USE bool tree_read(struct slice bytes, uint64_t max_depth, uint64_t max_values,
                        struct tree *out, struct error *err);

static inline const struct value *tree_root(const struct tree *tree)
{
    return (const struct value *)tree->values.ptr;
}

/* An object's members in the byte order of their keys, for the caller to free; or NULL. */
const struct value **value_sorted_members(const struct value *object);

/* Appends bytes that are equal for two values exactly when JSON Schema calls the values equal. */
void value_add_canonical(const struct value *value, struct buffer *out);

/* Appends one step of a JSON Pointer. */
void pointer_add_step(const struct value *parent, const struct value *child, size_t index,
                      struct buffer *out);
/* Appends the whole pointer from `root` to `value`. */
void pointer_add(const struct value *root, const struct value *value, struct buffer *out);
