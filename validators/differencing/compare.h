/* compare.h: the operation `compare`. It reads `input:NAME`, `tables` and perhaps `history`, and
 * writes `groups`. Its arguments are the digests' `key`, and `must_compare`. */
#pragma once

#include "common/confine/worker.h"

operation_fn differencing_compare;
