/* memory.h: what it takes to hold a page or a document whole. */
#pragma once

#include "common/base/limits.h"

/* Has libxml2 take its memory from a pool, so that a tree can outgrow workerMemory. Only as a
 * program's first use of libxml2. */
void xml_use_pool(void);

/* Fails with ERROR_TOO_LARGE if the HTML or XML has more tags and attributes than documentNodes. */
MUST_USE bool markup_check_size(struct slice text, const struct limits *limits, struct error *err);
