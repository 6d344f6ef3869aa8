#include "cli/source.h"

#include <sys/stat.h>

#include "base/io.h"

bool source_collect(const struct inspector *inspector, const char *from, const char *path,
                    struct snapshot *out, struct error *err)
{
    AUTO_CLOSE int fd = -1;
    struct stat st;

    if (from && strcmp(from, "dir") != 0)
        return fail_as(err, ERROR_INVALID, "--from must be dir");
    if (!io_open_path(path, &fd, err))
        return false;
    if (fstat(fd, &st) < 0 || !S_ISDIR(st.st_mode))
        return fail_as(err, ERROR_INVALID, "%s is not a folder. Name the folder of outputs", path);
    return snapshot_of_folder(inspector, fd, out, err);
}
