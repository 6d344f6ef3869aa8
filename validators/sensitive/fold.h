/* fold.h: undoing the typography that would hide a number or a name from a detector. */
#pragma once

#include "common/base/buffer.h"

bool fold_is_needed(struct slice text);

/* Appends `text` as well-formed UTF-8, with ASCII in place of full-width forms, other scripts'
 * digits, spaces and dashes, and without invisible characters. Lines keep their numbers. */
void fold_text(struct slice text, struct buffer *out);

/* Lower case, for the Latin, Greek and Cyrillic alphabets. */
uint32_t fold_case(uint32_t code);
