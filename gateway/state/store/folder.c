/* The embedded blob store: blobs/ab/abcdef..., named by SHA-256. */
#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>

#include "common/base/clock.h"
#include "common/base/io.h"
#include "common/crypto/random.h"
#include "state/store/driver.h"

/* Finding a shelf does not show that it is durable: another thread may have only just made it. */
static bool open_shelf(struct store *store, const struct object *object, int *shelf,
                       struct error *err)
{
    AUTO_CLOSE int root = open(store->blob_folder.text, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    char name[] = {object->name[0], object->name[1], '\0'};
    atomic_bool *is_synced = &store->is_shelf_synced[(uint8_t)strtoul(name, NULL, 16)];
    bool is_new = root >= 0 && mkdirat(root, name, 0700) == 0;

    if (root < 0 || (!is_new && errno != EEXIST) || ((is_new || !*is_synced) && fsync(root) < 0) ||
        (*shelf = openat(root, name, O_RDONLY | O_DIRECTORY | O_CLOEXEC)) < 0)
        return fail_errno(err, "open the blob folder");
    *is_synced = true;
    return true;
}

/* Replacing a blob that is already there also mends one that was damaged. */
static bool link_over(const char *source, int shelf, const char *name, struct error *err)
{
    struct id draft;

    if (!id_new("draft", &draft, err))
        return false;
    bool replaced = linkat(AT_FDCWD, source, shelf, draft.text, AT_SYMLINK_FOLLOW) == 0 &&
                    renameat(shelf, draft.text, shelf, name) == 0;

    if (!replaced)
        error_set_errno(err, "store a blob");
    unlinkat(shelf, draft.text, 0);
    return replaced;
}

static bool put(struct store *store, const struct object *object, int fd, struct error *err)
{
    AUTO_CLOSE int shelf = -1;
    char source[32];

    snprintf(source, sizeof source, "/proc/self/fd/%d", fd);
    if (fchmod(fd, 0400) < 0 || fsync(fd) < 0)
        return fail_errno(err, "sync a blob");
    if (!open_shelf(store, object, &shelf, err) ||
        (linkat(AT_FDCWD, source, shelf, object->name, AT_SYMLINK_FOLLOW) < 0 &&
         !link_over(source, shelf, object->name, err)))
        return false;
    return fsync(shelf) == 0 || fail_errno(err, "sync the blob folder");
}

static bool open_object(struct store *store, const struct object *object, int *fd,
                        struct error *err)
{
    struct path path =
        path_format("%s/%.2s/%s", store->blob_folder.text, object->name, object->name);

    if ((*fd = open(path.text, O_RDONLY | O_NOFOLLOW | O_CLOEXEC)) >= 0)
        return true;
    return errno == ENOENT ? fail_as(err, ERROR_NOT_FOUND, "a stored blob is missing")
                           : fail_errno(err, "open a blob");
}

static bool size_of(struct store *store, const struct object *object, uint64_t *size,
                    struct error *err)
{
    AUTO_CLOSE int fd = -1;

    return open_object(store, object, &fd, err) && io_size(fd, size, err);
}

static bool read_range(struct store *store, const struct object *object, uint64_t offset,
                       size_t len, struct buffer *out, struct error *err)
{
    void *room = buffer_extend(out, len);
    AUTO_CLOSE int fd = -1;

    return (room || fail_memory(err)) && open_object(store, object, &fd, err) &&
           io_read_at(fd, room, len, offset, err);
}

static bool remove_object(struct store *store, const struct object *object, struct error *err)
{
    AUTO_CLOSE int shelf = -1;

    return open_shelf(store, object, &shelf, err) &&
           (((unlinkat(shelf, object->name, 0) == 0 || errno == ENOENT) && fsync(shelf) == 0) ||
            fail_errno(err, "remove a blob"));
}

static bool list_shelf(const char *path, const struct object_visitor *visitor, struct error *err)
{
    AUTO_FOLDER DIR *shelf = opendir(path);
    struct stat status;

    if (!shelf)
        return errno == ENOENT || fail_errno(err, "list %s", path);
    for (const struct dirent *entry; (entry = readdir(shelf));)
        if (fstatat(dirfd(shelf), entry->d_name, &status, AT_SYMLINK_NOFOLLOW) == 0 &&
            S_ISREG(status.st_mode) &&
            !visitor->visit(visitor->context, entry->d_name, status.st_mtime * SECOND_MS, err))
            return false;
    return true;
}

static bool list(struct store *store, const struct object_visitor *visitor, struct error *err)
{
    for (unsigned shelf = 0; shelf <= UINT8_MAX; shelf++)
        if (!list_shelf(path_format("%s/%02x", store->blob_folder.text, shelf).text, visitor, err))
            return false;
    return true;
}

static bool ping(struct store *store, struct error *err)
{
    return access(store->blob_folder.text, R_OK | W_OK) == 0 ||
           fail_errno(err, "open the blob folder");
}

const struct blob_driver folder_driver = {put,           open_object, size_of, read_range,
                                          remove_object, list,        ping};
