/* path.h: file names that are put together from parts. For trusted parts only: untrusted files are
 * reached by descriptor. */
#pragma once

#include <linux/limits.h>

#include "common/base/attributes.h"

struct path {
    char text[PATH_MAX];
};

/* A path that does not fit comes back empty, and so names no file. */
PRINTF(1, 2) struct path path_format(const char *format, ...);
struct path path_join(const char *folder, const char *name);

/* Whether `path` is `folder` or beneath it, by their text. Both are absolute and normal. */
bool path_holds(const char *folder, const char *path);
