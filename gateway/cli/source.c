#include "cli/source.h"

#include <sys/stat.h>

#include "common/base/io.h"

/* The service's backends give the collect worker the same orders. */
static const struct kind {
    const char *name;
    const char *file; /* what the operation of that name reads, or NULL for a folder */
    bool takes_pipe;
} kinds[] = {
    {"dir", NULL, false},
    {"tar", "archive", true},
    {"zip", "archive", false},
    {"ext4", "image", false},
};

static bool collect(const struct inspector *inspector, const struct kind *kind, const char *path,
                    struct snapshot *out, struct error *err)
{
    struct order order = {.worker = "collect", .operation = kind->name};
    AUTO_CLOSE int fd = -1;
    struct stat st;

    if (!io_open_path(path, &fd, err))
        return false;
    if (fstat(fd, &st) < 0)
        return fail_errno(err, "look at %s", path);
    const struct named_fd *files = FILES({kind->file, fd});

    if (!kind->file && S_ISDIR(st.st_mode))
        return snapshot_of_folder(inspector, fd, out, err);
    if (!kind->file)
        return fail_as(err, ERROR_INVALID,
                       "%s is not a folder. Name the folder of outputs, or add --from", path);
    if (S_ISREG(st.st_mode))
        order.reads = files;
    else if (S_ISFIFO(st.st_mode) && kind->takes_pipe)
        order.writes = files;
    else
        return fail_as(err, ERROR_INVALID, "%s is not a file, which --from %s needs", path,
                       kind->name);
    return snapshot_collect(inspector, &order, out, err);
}

bool source_collect(const struct inspector *inspector, const char *from, const char *path,
                    struct snapshot *out, struct error *err)
{
    for (const struct kind *kind = kinds; kind < kinds + COUNT(kinds); kind++)
        if (!from || strcmp(from, kind->name) == 0)
            return collect(inspector, kind, path, out, err);
    return fail_as(err, ERROR_INVALID, "--from must be dir, tar, zip or ext4");
}
