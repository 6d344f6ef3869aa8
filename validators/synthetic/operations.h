/* operations.h: what the synthetic worker does. It is handed a policy, and never an input. */
#pragma once

#include "common/confine/worker.h"

/* Writes an export for each of the policy's inputs, to the file of the input's name, and replies
 * with the `policy` that stages them. With `strict` false, that one has no constraints on values.
 */
operation_fn synthetic_make;
