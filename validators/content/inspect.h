/* inspect.h: the operation `inspect`: the type and the active features of every file of a
 * snapshot, judged by the policy. It also unpacks members for the malware scan, and extracts text
 * for the sensitive-data rules. */
#pragma once

#include "common/confine/worker.h"

MUST_USE bool content_prepare(void **state, struct error *err);
operation_fn content_inspect;
