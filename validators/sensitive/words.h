/* words.h: text as a run of words, so that a value is found whatever its case and punctuation.
 *
 * A word is a run of letters, or a run of digits with any decimal points in it. In scripts written
 * without spaces, each character is a word. A UUID or a digest is one word, so that a short value
 * is not found by chance among its digits. */
#pragma once

#include "validators/sensitive/hit.h"

struct word {
    uint64_t hash; /* of its case-folded form; a collision can only raise a false alarm */
    struct span span;
};

/* The first word at or after `from`, in well-formed UTF-8. */
MUST_USE bool word_next(struct slice text, size_t from, struct word *out);

/* A hash of all of `text`, that is not any word's. */
uint64_t word_of_whole(struct slice text);
