/* integrity.h: holding made-up tables to their keys.
 *
 * `tables` has an array of rows for each of the policy's inputs, and a row is an array of text.
 * A field with few values cannot fill a key, so rows are dropped until the keys hold. */
#pragma once

#include "common/policy/policy.h"

/* Gives each foreign key the values of a row that it refers to. */
MUST_USE bool integrity_link(const struct policy *policy, json_t *tables, struct error *err);

/* Drops each row whose `key` an earlier row has. */
MUST_USE bool integrity_drop_repeats(json_t *rows, struct columns key, struct error *err);

/* Drops what breaks a declared unique or foreign key. */
MUST_USE bool integrity_enforce(const struct policy *policy, json_t *tables, struct error *err);
