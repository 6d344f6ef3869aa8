/* read.h: YAML or JSON from the network, as a tree with its places.
 *
 * With a policy in the request, the text is a plan for it, and is also merged and checked here. */
#pragma once

#include "common/confine/worker.h"

operation_fn document_read;
