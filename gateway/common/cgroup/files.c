#include "common/cgroup/files.h"

#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>

#include "common/base/io.h"
#include "common/base/path.h"

static int control_open(const char *folder, const char *name, int flags)
{
    return open(path_join(folder, name).text, flags | O_CLOEXEC);
}

bool control_read(const char *folder, const char *name, struct buffer *out, struct error *err)
{
    AUTO_CLOSE int fd = control_open(folder, name, O_RDONLY);

    return fd >= 0 ? io_read_all(fd, out, err) : fail_errno(err, "read %s/%s", folder, name);
}

bool control_write(const char *folder, const char *name, struct error *err, const char *format, ...)
{
    AUTO_CLOSE int fd = control_open(folder, name, O_WRONLY);
    char text[64];
    va_list args;

    va_start(args, format);
    vsnprintf(text, sizeof text, format, args);
    va_end(args);
    if (fd >= 0 && write(fd, text, strlen(text)) >= 0)
        return true;
    int cause = errno;

    error_set_errno(err, "write %s/%s", folder, name);
    errno = cause;
    return false;
}

bool control_allows(const char *folder, const char *name, int mode)
{
    AUTO_CLOSE int fd = control_open(folder, ".", O_PATH);

    return faccessat(fd, name, mode, 0) == 0;
}
