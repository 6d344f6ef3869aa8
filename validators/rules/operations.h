/* operations.h: the two operations of the rules worker, as docs/contributors/workers.md describes
 * them. */
#pragma once

#include "common/confine/worker.h"

operation_fn rules_check, rules_lint;
