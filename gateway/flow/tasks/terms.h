/* terms.h: the terms of an input: {classification, users, groups, readers, reader_groups,
 * policies}. flow/access.h says what each grants. */
#pragma once

#include "state/users/principal.h"

extern const char *const terms_keys[]; /* of a change; ends with NULL */

enum classification terms_classification(const json_t *terms);

/* `terms` with the members of `change` in place of its own. Its `add` and `remove` each have
 * names for some of the lists. */
MUST_USE bool terms_apply(const json_t *terms, json_t *change, json_t **out, struct error *err);

/* Whether `after` allows anything that `before` did not. */
bool terms_are_looser(const json_t *before, const json_t *after);
