/* changes.h: the difference between two policies, or two sets of terms. */
#pragma once

#include "common/base/json.h"

/* [{place, old, new}] for each smallest part that differs, with both spelled as YAML, or null where
 * it is absent. Fields and rules are matched by name. Either document may be NULL. */
MUST_USE bool changes_between(json_t *before, json_t *after, json_t **out, struct error *err);
