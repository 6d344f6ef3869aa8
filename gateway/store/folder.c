/* The embedded blob store: LOCATION/ab/abcdef..., named by SHA-256. */
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>

#include "crypto/random.h"
#include "store/driver.h"

static bool open_shelf(const char *location, const char *hex, int *shelf, struct error *err)
{
    AUTO_CLOSE int root = open(location, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    char name[] = {hex[0], hex[1], '\0'};

    /* The root is synced even if the shelf is there: another thread may have only just made it. */
    if (root < 0 || (mkdirat(root, name, 0700) < 0 && errno != EEXIST) || fsync(root) < 0 ||
        (*shelf = openat(root, name, O_RDONLY | O_DIRECTORY | O_CLOEXEC)) < 0)
        return fail_errno(err, "open the blob folder");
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

static bool put(const char *location, int fd, const struct digest *digest, struct error *err)
{
    struct digest_text hex = digest_hex(digest);
    AUTO_CLOSE int shelf = -1;
    char source[32];

    snprintf(source, sizeof source, "/proc/self/fd/%d", fd);
    if (fchmod(fd, 0400) < 0 || fsync(fd) < 0)
        return fail_errno(err, "sync a blob");
    if (!open_shelf(location, hex.text, &shelf, err) ||
        (linkat(AT_FDCWD, source, shelf, hex.text, AT_SYMLINK_FOLLOW) < 0 &&
         !link_over(source, shelf, hex.text, err)))
        return false;
    return fsync(shelf) == 0 || fail_errno(err, "sync the blob folder");
}

static bool open_blob(const char *location, const struct digest *digest, int *fd, struct error *err)
{
    struct digest_text hex = digest_hex(digest);
    char path[PATH_MAX];

    snprintf(path, sizeof path, "%s/%.2s/%s", location, hex.text, hex.text);
    *fd = open(path, O_RDONLY | O_NOFOLLOW | O_CLOEXEC);
    return *fd >= 0 || fail_errno(err, "open a blob");
}

const struct blob_driver folder_driver = {put, open_blob};
