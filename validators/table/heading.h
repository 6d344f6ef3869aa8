/* heading.h: comparing labels as people do, whatever their case, spaces and punctuation. */
#pragma once

#include "common/base/slice.h"

bool heading_matches(struct slice heading, const char *name);
/* `names` ends with NULL, or is NULL. */
bool heading_matches_any(struct slice heading, const char *const *names);
