/* values.h: the values of `neverRelease` columns, and a search for all of them at once.
 *
 * This is an Aho-Corasick automaton whose letters are words (words.h). It takes time in proportion
 * to the text, however many values there are. */
#pragma once

#include "common/base/buffer.h"
#include "validators/sensitive/hit.h"

/* It starts zeroed. */
struct values {
    struct state *states; /* the first is the root */
    uint32_t count;
    struct slot *slots; /* a hash table of states, by parent and word */
    size_t slot_count;
    struct buffer joined, variant;
};

void values_free(struct values *values);

/* `value` is folded text. `what` must outlive `values`. */
MUST_USE bool values_add(struct values *values, struct slice value, const char *what,
                         struct error *err);
/* One more spelling of a value that was added, which is found only as these very words. */
MUST_USE bool values_add_exactly(struct values *values, struct slice text, const char *what,
                                 struct error *err);
/* Once, after the last value and before any search. */
MUST_USE bool values_finish(struct values *values, struct error *err);

void values_search(const struct values *values, struct slice text, const struct sink *sink);
