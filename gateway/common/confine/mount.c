#include "common/confine/mount.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/stat.h>

int mount_detach(const char *path)
{
    return open_tree(AT_FDCWD, path, OPEN_TREE_CLONE | OPEN_TREE_CLOEXEC | AT_RECURSIVE);
}

bool mount_restrict(int at, const char *path, uint64_t flags)
{
    struct mount_attr attr = {.attr_set = flags};

    return mount_setattr(at, path, AT_EMPTY_PATH | AT_RECURSIVE, &attr, sizeof attr) == 0;
}

static bool make_mount_point(char *path, bool is_folder)
{
    for (char *slash = strchr(path, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        bool made = slash == path || mkdir(path, 0755) == 0 || errno == EEXIST;

        *slash = '/';
        if (!made)
            return false;
    }
    return (is_folder ? mkdir(path, 0755) : mknod(path, S_IFREG | 0444, 0)) == 0 || errno == EEXIST;
}

bool mount_attach(int tree, struct path target)
{
    struct stat st;

    return fstat(tree, &st) == 0 && make_mount_point(target.text, S_ISDIR(st.st_mode)) &&
           move_mount(tree, "", AT_FDCWD, target.text, MOVE_MOUNT_F_EMPTY_PATH) == 0;
}
