/* paths.h: the parts of a path that an owner gave. */
#pragma once

#include "common/base/slice.h"

/* "b.csv" for "a/b.csv". */
static inline const char *path_base(const char *path)
{
    const char *slash = strrchr(path, '/');

    return slash ? slash + 1 : path;
}

/* "csv" for "a/b.csv", or "" if there is none. */
static inline const char *path_extension(const char *path)
{
    const char *dot = strrchr(path_base(path), '.');

    return dot ? dot + 1 : "";
}

/* "b" for "a/b.csv". */
static inline struct slice path_stem(const char *path)
{
    const char *base = path_base(path), *dot = strrchr(base, '.');

    return dot ? slice_of(base, (size_t)(dot - base)) : slice_text(base);
}
