/* pattern.h: making up text that matches an XML Schema pattern. The pattern is a data owner's. */
#pragma once

#include "common/base/buffer.h"

/* Appends a match. Different ordinals give different ones as far as the pattern has room, and
 * `repeats` is how often an open repetition is taken. Its work is taken from `*effort`. False for
 * syntax that it does not know, and once `*effort` is negative. */
MUST_USE bool pattern_example(struct slice pattern, uint64_t ordinal, unsigned repeats,
                              int64_t *effort, struct buffer *out);
