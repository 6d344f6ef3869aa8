/* draft.h: a first policy, with comments, from what sample.h found. It holds no sampled value.
 * With no outputs it takes plans. The samples are untrusted, so the draft may be invalid. */
#pragma once

#include "common/base/json.h"

MUST_USE bool draft_policy(const char *name, const json_t *inputs, const json_t *outputs,
                           struct buffer *out, struct error *err);
