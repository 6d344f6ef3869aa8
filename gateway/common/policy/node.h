/* node.h: typed reading of a document, with errors that point at the line.
 *
 * A node may be absent. Reading an absent node succeeds and leaves `*out` as it was, so set the
 * default first; node_require makes absence an error. Text borrows from the document's tree. */
#pragma once

#include "common/base/arena.h"
#include "common/policy/document.h"

struct node {
    const struct document *document;
    json_t *value;      /* NULL if absent */
    const char *key;    /* its own key, or that of the list that it is in */
    struct place place; /* of its parent, if absent */
};

struct node node_root(const struct document *document);
struct node node_get(struct node mapping, const char *key);
struct node node_at(struct node list, size_t index);

PRINTF(3, 4) void node_error(struct node node, struct error *err, const char *format, ...);
#define node_fail(node, err, ...) (node_error(node, err, __VA_ARGS__), failed())

/* Fails with `unknown WHAT "typed"`, and the nearest of `known` or else all of them. */
bool node_fail_unknown(struct node node, const char *what, const char *typed,
                       const char *const *known, struct error *err);

MUST_USE bool node_require(struct node node, struct error *err);

/* A mapping with no key outside `keys`. With NULL, any key is allowed. */
MUST_USE bool node_mapping(struct node node, const char *const *keys, struct error *err);
MUST_USE bool node_list(struct node node, size_t *count, struct error *err);

MUST_USE bool node_text(struct node node, const char **out, struct error *err);
MUST_USE bool node_name(struct node node, const char **out, struct error *err); /* NAME_RULE */
MUST_USE bool node_bool(struct node node, bool *out, struct error *err);
MUST_USE bool node_quantity(struct node node, enum unit unit, uint64_t min, uint64_t max,
                            uint64_t *out, struct error *err);
/* The position of the node's text in `choices`. */
MUST_USE bool node_choice(struct node node, const char *const *choices, unsigned *out,
                          struct error *err);
/* A list of text, or one text, as an array that ends with NULL. */
MUST_USE bool node_texts(struct node node, struct arena *arena, const char *const **out,
                         struct error *err);
