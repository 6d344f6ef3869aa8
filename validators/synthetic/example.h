/* example.h: the values that an owner gives as a field's `example`, and more that look like them.
 */
#pragma once

#include "common/policy/policy.h"

/* A new array of texts: the one value or the list that the field has, or else that of a namesake of
 * the same type in another input. Anything but text and numbers is passed over. NULL if there is no
 * memory. */
json_t *examples_of(const struct policy *policy, const struct input *input, size_t column);

/* Makes `*out` the `text` with `step` added to each number in it that looks like part of an id, so
 * that an id and a sentence that quotes it change alike. If it `must_change` and has none, any
 * number will do. False if nothing changed. */
bool example_vary(const char *text, uint64_t step, bool must_change, struct buffer *out);
