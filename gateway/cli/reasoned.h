/* reasoned.h: commands that order something done, and give the audit log a reason. */
#pragma once

#include "cli/remote.h"

/* clang-format off */
#define OPTION_REASON {"reason", "TEXT", "for the audit log", OPTION_REQUIRED}
/* clang-format on */

/* Posts `body`, which it takes over, with those of `options` that were given as further members,
 * and prints the reply. */
MUST_USE bool post_options(const struct arguments *args, const char *path, json_t *body,
                           const char *const *options, struct error *err);
