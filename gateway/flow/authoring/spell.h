/* spell.h: a stored document as YAML that reads back as the same document.
 *
 * Its author's comments and order of keys were never stored, so keys come in the reference's
 * order. */
#pragma once

#include "common/base/json.h"

/* A string, or NULL if memory is short. `value` may be any part of a document. */
json_t *spell_value(json_t *value);
