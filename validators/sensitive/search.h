/* search.h: the operations of the `sensitive` worker.
 *
 * It sees the inputs, so it parses nothing: it reads only packs and typed rows, whose writers may
 * have been compromised. */
#pragma once

#include "common/confine/worker.h"

operation_fn sensitive_search, sensitive_lint;
