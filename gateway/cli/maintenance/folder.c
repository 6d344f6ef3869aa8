#include "cli/maintenance/folder.h"

#include <fcntl.h>
#include <fts.h>
#include <stdio.h>
#include <sys/stat.h>

#include "common/base/io.h"
#include "common/base/names.h"

static void walk_close(FTS **walk)
{
    if (*walk)
        fts_close(*walk);
}

static FTS *walk_open(const char *path)
{
    return fts_open((char *[]){(char *)path, NULL}, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR,
                    NULL);
}

/* A disk that is mounted there brings this along. */
static bool is_ours(const FTSENT *entry)
{
    return entry->fts_level != 1 || strcmp(entry->fts_name, "lost+found") != 0;
}

bool folder_make_empty(const char *folder, struct error *err)
{
    if (!io_make_folder(folder, err))
        return false;
    AUTO(walk_close) FTS *walk = walk_open(folder);

    if (!walk || !fts_read(walk))
        return fail_errno(err, "list %s", folder);
    for (const FTSENT *entry = fts_children(walk, 0); entry; entry = entry->fts_link)
        if (is_ours(entry))
            return fail_as(err, ERROR_CONFLICT, "%s is not empty. Name a new folder", folder);
    return chmod(folder, 0700) == 0 || fail_errno(err, "make %s private", folder);
}

static bool copy_file(const FTSENT *entry, const char *target, struct error *err)
{
    AUTO_CLOSE int from = open(entry->fts_path, O_RDONLY | O_CLOEXEC);
    AUTO_CLOSE int to = open(target, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    uint64_t size;

    if (from < 0 || to < 0)
        return fail_errno(err, "copy %s", entry->fts_path);
    return io_size(from, &size, err) && io_copy(from, 0, size, to, err);
}

static bool copy_link(const FTSENT *entry, const char *target)
{
    char text[PATH_MAX] = "";

    return readlink(entry->fts_path, text, sizeof text - 1) >= 0 && symlink(text, target) == 0;
}

static bool copy_status(const struct stat *status, const char *target)
{
    return chmod(target, status->st_mode & 0777) == 0 &&
           utimensat(AT_FDCWD, target, (struct timespec[]){status->st_atim, status->st_mtim}, 0) ==
               0;
}

/* A folder gets its mode last, since that may forbid writing. */
static bool copy_entry(const FTSENT *entry, const char *target, struct error *err)
{
    bool copied = false;

    errno = entry->fts_errno;
    switch (entry->fts_info) {
    case FTS_D:
        copied = mkdir(target, 0700) == 0;
        break;
    case FTS_F:
        if (!copy_file(entry, target, err))
            return false;
        /* fall through */
    case FTS_DP:
        copied = copy_status(entry->fts_statp, target);
        break;
    case FTS_SL:
    case FTS_SLNONE:
        copied = copy_link(entry, target);
        break;
    default:
        copied = entry->fts_info == FTS_DEFAULT;
    }
    return copied || fail_errno(err, "copy %s", entry->fts_path);
}

bool folder_copy(const char *from, const char *to, const char *const *skipped, struct error *err)
{
    AUTO(walk_close) FTS *walk = walk_open(from);
    FTSENT *entry;

    if (!walk)
        return fail_errno(err, "list %s", from);
    while (errno = 0, (entry = fts_read(walk))) {
        bool is_top = entry->fts_level == 1;

        if (entry->fts_level == 0 && (entry->fts_info == FTS_D || entry->fts_info == FTS_DP))
            continue;
        if (!is_ours(entry) || (is_top && names_find(skipped, entry->fts_name) >= 0))
            fts_set(walk, entry, FTS_SKIP);
        else if (is_top && entry->fts_info == FTS_SL)
            fts_set(walk, entry, FTS_FOLLOW);
        else if (!copy_entry(entry, path_join(to, entry->fts_path + strlen(from)).text, err))
            return false;
    }
    return errno == 0 || fail_errno(err, "list %s", from);
}

void folder_empty(const char *folder)
{
    AUTO(walk_close) FTS *walk = walk_open(folder);

    for (FTSENT *entry; walk && (entry = fts_read(walk));) {
        if (!is_ours(entry))
            fts_set(walk, entry, FTS_SKIP);
        else if (entry->fts_level > 0 && entry->fts_info == FTS_D)
            chmod(entry->fts_path, 0700);
        else if (entry->fts_level > 0)
            remove(entry->fts_path);
    }
}

bool folder_sync(const char *folder, struct error *err)
{
    AUTO_CLOSE int fd = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

    return (fd >= 0 && syncfs(fd) == 0) || fail_errno(err, "sync %s", folder);
}
