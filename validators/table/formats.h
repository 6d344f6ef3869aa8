/* formats.h: the formats that Table Schema gives a string, checked on untrusted text. */
#pragma once

#include "common/base/slice.h"

typedef bool format_fn(struct slice text);

/* NULL if there is no such format. */
format_fn *string_format(const char *name);
