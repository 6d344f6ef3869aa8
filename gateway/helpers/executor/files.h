/* files.h: the scripts and lists in this folder, as the build embeds them. */
#pragma once

#include "common/base/embed.h"

extern const struct embedded_file executor_files[];

/* A NUL follows the bytes. */
static inline struct slice executor_file(const char *name)
{
    return embedded_find(executor_files, name)->bytes;
}
