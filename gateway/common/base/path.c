#include "common/base/path.h"

#include <stdarg.h>
#include <stdio.h>

#include "common/base/slice.h"

struct path path_format(const char *format, ...)
{
    struct path path;
    va_list args;

    va_start(args, format);
    if (vsnprintf(path.text, sizeof path.text, format, args) >= PATH_MAX)
        path.text[0] = '\0';
    va_end(args);
    return path;
}

struct path path_join(const char *folder, const char *name)
{
    return path_format("%s/%s", folder, name);
}

bool path_holds(const char *folder, const char *path)
{
    struct slice rest = slice_text(path);

    return strcmp(folder, "/") == 0 ||
           (slice_strip_prefix(&rest, slice_text(folder)) && (!rest.len || rest.ptr[0] == '/'));
}
