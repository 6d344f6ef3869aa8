/* fold.h: undoing the typography that would hide a number or a name from a detector. */
#pragma once

#include "common/base/buffer.h"

/* What becomes of TEXT_SEAM (common/wire/text.h). */
enum seams { SEAMS_JOINED, SEAMS_APART };

/* `text` as well-formed UTF-8 in NFKC, with ASCII in place of every script's digits, spaces and
 * dashes, and without invisible characters. Lines keep their numbers. The result is `text` itself
 * if that changes nothing, and is otherwise in `storage`, which the caller checks. */
struct slice fold_text(struct slice text, enum seams seams, struct buffer *storage);

/* Appends folded `text` without the accents of the Latin, Greek and Cyrillic alphabets. */
void fold_accents(struct slice text, struct buffer *out);

bool starts_right_to_left(struct slice text);
