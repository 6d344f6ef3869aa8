#include "validators/collect/folder.h"

#include <dirent.h>
#include <fcntl.h>
#include <linux/openat2.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include "common/base/arena.h"
#include "common/base/io.h"
#include "common/wire/pack.h"
#include "validators/collect/walk.h"

/* An entry as it was when the walk came to it. */
struct sighting {
    const char *path;
    struct stat st;
    const struct sighting *earlier;
};

struct folder_walk {
    struct walk walk;
    const struct sighting *latest;
    struct arena arena;
};

static int open_beneath(int folder, const char *name, uint64_t flags)
{
    struct open_how how = {
        .flags = flags | O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY,
        .resolve = RESOLVE_BENEATH | RESOLVE_NO_SYMLINKS | RESOLVE_NO_XDEV,
    };

    return (int)syscall(SYS_openat2, folder, name, &how, sizeof how);
}

static bool refuse_unopened(struct walk *walk, struct error *err)
{
    if (errno == EXDEV)
        return walk_refuse(walk, "it is a mount point. Only plain files and folders are collected");
    if (errno == EACCES)
        return walk_refuse(walk, "it cannot be read. Give it read permission");
    if (errno == ENOENT || errno == ELOOP || errno == ENOTDIR)
        return walk_refuse_change(walk);
    return fail_errno(err, "open an entry of the folder");
}

static bool remember(struct folder_walk *state, const struct stat *st, struct error *err)
{
    struct sighting *sighting = arena_alloc(&state->arena, 1, sizeof *sighting);
    const char *path = arena_copy(&state->arena, buffer_slice(&state->walk.path));

    if (!sighting || !path)
        return fail_memory(err);
    *sighting = (struct sighting){path, *st, state->latest};
    state->latest = sighting;
    return true;
}

/* A folder's own times change when an entry is added to it, removed or renamed. */
static void look_again(struct folder_walk *state, int root)
{
    struct walk *walk = &state->walk;

    for (const struct sighting *seen = state->latest; seen && !walk->refused;
         seen = seen->earlier) {
        if (entry_is_unchanged(root, seen->path, &seen->st))
            continue;
        buffer_clear(&walk->path);
        buffer_add_text(&walk->path, seen->path);
        walk_refuse_change(walk);
    }
}

static bool copy_file(struct walk *walk, int folder, const char *name, const struct stat *st,
                      struct error *err)
{
    AUTO_CLOSE int fd = open_beneath(folder, name, 0);
    uint64_t left = (uint64_t)st->st_size;
    uint8_t block[128 * KIB];

    if (fd < 0)
        return refuse_unopened(walk, err);
    if (!entry_is_unchanged(fd, "", st))
        return walk_refuse_change(walk);
    pack_add_header(&walk->stream, buffer_slice(&walk->path), left);
    for (size_t got = 1; left && got && !walk->stream.failure; left -= got) {
        if (!io_read(fd, block, left < sizeof block ? left : sizeof block, &got, err))
            return false;
        writer_add(&walk->stream, slice_of(block, got));
    }
    return entry_is_unchanged(fd, "", st) || walk_refuse_change(walk);
}

static bool take_folder(struct folder_walk *state, int parent, const char *name, uint64_t depth,
                        struct error *err);

static bool take_entry(struct folder_walk *state, int folder, const char *name, uint64_t depth,
                       struct error *err)
{
    struct walk *walk = &state->walk;
    struct stat st;

    if (fstatat(folder, name, &st, AT_SYMLINK_NOFOLLOW) < 0)
        return refuse_unopened(walk, err);
    if (S_ISDIR(st.st_mode))
        return !walk_admits_folder(walk, depth) ||
               (remember(state, &st, err) && take_folder(state, folder, name, depth + 1, err));
    return !walk_admits_file(walk, st.st_mode, st.st_nlink, (uint64_t)st.st_size) ||
           (remember(state, &st, err) && copy_file(walk, folder, name, &st, err));
}

static bool take_folder(struct folder_walk *state, int parent, const char *name, uint64_t depth,
                        struct error *err)
{
    struct walk *walk = &state->walk;
    int fd = open_beneath(parent, name, O_DIRECTORY);
    AUTO_FOLDER DIR *listing = fd >= 0 ? fdopendir(fd) : NULL;
    size_t path_len = walk->path.len;
    const struct dirent *entry;

    if (!listing)
        return refuse_unopened(walk, err);
    while (!walk->stopped && (errno = 0, entry = readdir(listing))) {
        if (strcmp(entry->d_name, ".") == 0 || strcmp(entry->d_name, "..") == 0)
            continue;
        if (!walk_enter(walk, path_len, slice_text(entry->d_name), err) ||
            !take_entry(state, fd, entry->d_name, depth, err))
            return false;
    }
    return walk->stopped || errno == 0 || fail_errno(err, "list a folder");
}

bool collect_folder(void *unused, const struct request *request, struct reply *reply,
                    struct error *err)
{
    struct folder_walk state = {0};
    struct stat root;

    (void)unused;
    if (fstat(request->folder, &root) < 0)
        return fail_errno(err, "look at the folder");
    if (!walk_begin(request, reply, &state.walk, err) || !remember(&state, &root, err) ||
        !take_folder(&state, request->folder, ".", 0, err))
        return false;
    look_again(&state, request->folder);
    return walk_end(&state.walk, "lazaret " LAZARET_VERSION, err);
}
