/* disguise.h: pseudonyms in place of the values of an input's neverRelease columns.
 *
 * A pseudonym is a keyed digest of the value as text, so equal values have equal ones in every
 * column and input of a task. All have one length, and their order is not the values'. */
#pragma once

#include "common/confine/worker.h"

MUST_USE bool disguise_prepare(void **state, struct error *err);
operation_fn disguise_input;
