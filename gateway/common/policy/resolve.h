/* resolve.h: the steps from an owner's policy to the fixed one that a job is held to.
 *
 * Each step gives an ordinary policy, which workers read like any other. It still stands for the
 * one that the owner published, and has that one's digest. */
#pragma once

#include "common/policy/policy.h"

/* `document` in place of `from`'s own. `*out` must start zeroed, and needs policy_free whatever the
 * result. */
MUST_USE bool policy_resolve(const struct policy *from, json_t *document, struct policy *out,
                             struct error *err);

/* Replaces a policy that has `inputs: any` with one whose inputs are `found`: {name: {fields}}. */
MUST_USE bool policy_declare_inputs(struct policy *policy, json_t *found, struct error *err);

/* From a document's `inputs`, the schema of one as it was written or found. */
const json_t *input_written_schema(const json_t *inputs, const char *name);
