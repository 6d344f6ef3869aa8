/* task_inputs.h: the part of the task form that chooses files and says how they are read.
 *
 * The form holds all its own state. A *slot* is an input's name, or under `inputs: any` a number.
 *
 *     name.SLOT              the input's name, under `inputs: any`
 *     input.SLOT, more.ID.SLOT   its first upload, and each further one
 *     set.N.ID               a setting that the upload ID has so far, as KEY=VALUE
 *     put.ID.KEY, raw.ID     a new one: its value, or all of it
 *     choice.N               the settings that answer a finding, one to a line */
#pragma once

#include "inspection/exports.h"
#include "server/http/exchange.h"

/* The files borrow their `source` from the form. After a failure, `out` has all that was read. */
MUST_USE bool task_inputs_read(const struct exchange *exchange, struct exports *out,
                               struct error *err);

/* Adds `inputs` to `values`, with what its `preview` has to show of each. `uploads` are on offer.
 */
MUST_USE bool task_inputs_show(const struct exchange *exchange, const struct policy *policy,
                               const json_t *uploads, json_t *values, struct error *err);

/* Makes the choices of each of `findings`, or of notices, into a field of the form. */
MUST_USE bool task_inputs_offer(json_t *findings, struct error *err);
