#include "backends/sandbox/tree.h"

#include <fcntl.h>
#include <fts.h>
#include <stdio.h>
#include <sys/stat.h>

#include "common/base/io.h"

enum { MAX_DEPTH = 128 };

/* `below` is the entry's path from the top: empty, or starting with '/'. */
typedef bool visitor(void *context, const FTSENT *entry, const char *below, struct error *err);

static int by_name(const FTSENT **a, const FTSENT **b)
{
    return strcmp((*a)->fts_name, (*b)->fts_name);
}

static void close_walk(FTS **walker)
{
    if (*walker)
        fts_close(*walker);
}

/* Visits folders before what they hold, in the order of names. Only `top` itself may be a link that
 * is followed. */
static bool walk(const char *top, visitor *visit, void *context, struct error *err)
{
    char *const tops[] = {(char *)top, NULL};
    AUTO(close_walk)
    FTS *walker = fts_open(tops, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, by_name);
    size_t prefix = strlen(top) - slice_ends_with(slice_text(top), SLICE("/"));

    if (!walker)
        return fail_errno(err, "read %s", top);
    for (FTSENT *entry; (entry = fts_read(walker));) {
        unsigned kind = entry->fts_info;

        if (kind == FTS_DNR || kind == FTS_ERR || kind == FTS_NS) {
            errno = entry->fts_errno;
            return fail_errno(err, "read %s", top);
        }
        if (kind != FTS_D && kind != FTS_DP && kind != FTS_F && kind != FTS_SL)
            return fail_as(err, ERROR_INVALID,
                           "%s holds something that is no file, folder or link, such as a socket",
                           top);
        if (kind != FTS_DP &&
            !visit(context, entry, entry->fts_level ? &entry->fts_path[prefix] : "", err))
            return false;
    }
    return errno == 0 || fail_errno(err, "read %s", top);
}

static void add_text(struct hasher *hasher, const char *text)
{
    hasher_add(hasher, slice_of(text, strlen(text) + 1));
}

static bool read_link(const FTSENT *entry, struct path *out, struct error *err)
{
    *out = (struct path){""};
    return readlink(entry->fts_path, out->text, sizeof out->text - 1) > 0 ||
           fail_errno(err, "read a link");
}

static bool open_entry(const FTSENT *entry, int *fd, struct error *err)
{
    *fd = open(entry->fts_path, O_RDONLY | O_CLOEXEC | (entry->fts_level ? O_NOFOLLOW : 0));
    return *fd >= 0 || fail_errno(err, "open a file of the tree");
}

static bool is_executable(const FTSENT *entry)
{
    return entry->fts_statp->st_mode & S_IXUSR;
}

static bool hash_contents(void *hasher, const FTSENT *entry, const char *below, struct error *err)
{
    AUTO_CLOSE int fd = -1;
    struct digest digest;
    struct path target;

    add_text(hasher, below);
    if (entry->fts_info == FTS_D) {
        add_text(hasher, "folder");
    } else if (entry->fts_info == FTS_SL) {
        if (!read_link(entry, &target, err))
            return false;
        add_text(hasher, "link");
        add_text(hasher, target.text);
    } else {
        if (!open_entry(entry, &fd, err) ||
            !digest_range(fd, 0, (uint64_t)entry->fts_statp->st_size, &digest, err))
            return false;
        add_text(hasher, is_executable(entry) ? "program" : "file");
        add_text(hasher, digest_hex(&digest).text);
    }
    return true;
}

/* This runs before every job, so it looks each name up in its own folder, and sorts nothing: a
 * folder that lists in another order only costs a fresh digest. */
/* NOLINTNEXTLINE(misc-no-recursion): no deeper than MAX_DEPTH */
static bool stamp_entry(int parent, const char *name, unsigned depth, struct hasher *hasher)
{
    struct stat st;

    if (fstatat(parent, name, &st, depth ? AT_SYMLINK_NOFOLLOW : 0) < 0)
        return false;
    int64_t marks[] = {depth, (int64_t)st.st_ino, st.st_size, st.st_ctim.tv_sec,
                       st.st_ctim.tv_nsec};

    hasher_add(hasher, slice_of(marks, sizeof marks));
    add_text(hasher, name);
    if (!S_ISDIR(st.st_mode))
        return true;
    errno = ELOOP;
    AUTO_CLOSE int fd =
        depth < MAX_DEPTH ? openat(parent, name, O_RDONLY | O_DIRECTORY | O_CLOEXEC) : -1;
    AUTO_FOLDER DIR *folder = fd < 0 ? NULL : fdopendir(fd);

    if (!folder)
        return false;
    int here = take_fd(&fd);

    for (const struct dirent *entry; errno = 0, (entry = readdir(folder));)
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0 &&
            !stamp_entry(here, entry->d_name, depth + 1, hasher))
            return false;
    return errno == 0;
}

typedef bool part_hasher(const char *path, struct hasher *hasher, struct error *err);

static bool digest_part(const char *path, struct hasher *hasher, struct error *err)
{
    return walk(path, hash_contents, hasher, err);
}

static bool stamp_part(const char *path, struct hasher *hasher, struct error *err)
{
    return stamp_entry(AT_FDCWD, path, 0, hasher) || fail_errno(err, "read %s", path);
}

static bool hash_parts(json_t *parts, part_hasher *hash, struct digest *out, struct error *err)
{
    AUTO_HASHER struct hasher hasher = {0};
    const char *name;
    json_t *path;

    if (!parts)
        return fail_memory(err);
    add_text(&hasher, "lazaret tree 1");
    json_object_foreach (parts, name, path) {
        add_text(&hasher, "part");
        add_text(&hasher, name);
        if (!hash(json_string_value(path), &hasher, err))
            return false;
    }
    return hasher_finish(&hasher, out, err);
}

bool tree_digest(json_t *parts, struct digest *out, struct error *err)
{
    return hash_parts(parts, digest_part, out, err);
}

bool tree_stamp(json_t *parts, struct digest *out, struct error *err)
{
    return hash_parts(parts, stamp_part, out, err);
}

static bool make_folder(const char *path)
{
    return mkdir(path, 0755) == 0 && chmod(path, 0755) == 0;
}

/* Python trusts a compiled module only while its source keeps its time. */
static bool copy_file(const FTSENT *entry, const char *path, struct error *err)
{
    const struct stat *st = entry->fts_statp;
    const struct timespec times[] = {st->st_mtim, st->st_mtim};
    AUTO_CLOSE int to = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    AUTO_CLOSE int from = -1;

    if (to < 0 || fchmod(to, is_executable(entry) ? 0755 : 0644) < 0)
        return fail_errno(err, "create a file of the copy");
    return open_entry(entry, &from, err) && io_copy(from, 0, (uint64_t)st->st_size, to, err) &&
           (futimens(to, times) == 0 || fail_errno(err, "set a file's time"));
}

static bool copy_entry(void *to, const FTSENT *entry, const char *below, struct error *err)
{
    struct path path = path_format("%s%s", (const char *)to, below), target;

    if (entry->fts_info == FTS_F)
        return copy_file(entry, path.text, err);
    if (entry->fts_info == FTS_D)
        return make_folder(path.text) || fail_errno(err, "make a folder of the copy");
    return read_link(entry, &target, err) &&
           (symlink(target.text, path.text) == 0 || fail_errno(err, "make a link of the copy"));
}

bool tree_install(const char *from, const char *to, struct error *err)
{
    for (const char *slash = strchr(to, '/'); slash; slash = strchr(slash + 1, '/'))
        if (slash != to && !make_folder(path_format("%.*s", (int)(slash - to), to).text) &&
            errno != EEXIST)
            return fail_errno(err, "make the folders of %s", to);
    return walk(from, copy_entry, (void *)to, err);
}

void tree_remove(const char *path)
{
    char *const tops[] = {(char *)path, NULL};
    AUTO(close_walk) FTS *walker = fts_open(tops, FTS_PHYSICAL | FTS_NOCHDIR, NULL);

    for (FTSENT *entry; walker && (entry = fts_read(walker));)
        if (entry->fts_info != FTS_D)
            remove(entry->fts_path);
}
