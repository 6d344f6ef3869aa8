/* memo.h: slow facts about files, kept in the state folder's cache/ until those files change.
 *
 * A lost or damaged memo only costs time. With a `state` of NULL, nothing is kept. */
#pragma once

#include "backends/sandbox/tree.h"

/* What was kept under that name with the same tree_stamp, or NULL. */
json_t *memo_recall(const char *state, const char *name, const struct digest *stamp);
void memo_keep(const char *state, const char *name, const struct digest *stamp, json_t *value);

/* tree_digest, at the cost of tree_stamp when nothing has changed. */
MUST_USE bool memo_digest(const char *state, const char *name, json_t *parts, struct digest *out,
                          struct error *err);
