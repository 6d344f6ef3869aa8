#include "validators/collect/folder.h"

#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <linux/openat2.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include "base/io.h"
#include "wire/pack.h"

struct walk {
    const struct limits *limits;
    struct reply *reply;
    struct writer stream;
    struct buffer path;
    uint64_t files, folders, bytes;
    bool refused; /* nothing more is copied, but further faults are still named */
    bool stopped; /* a limit is passed, so the walk ends */
};

static bool refuse(struct walk *walk, const char *problem)
{
    struct finding finding = {.rule = CHECK_SNAPSHOT, .file = buffer_slice(&walk->path)};

    reply_finding(walk->reply, &finding, "%s", problem);
    walk->refused = true;
    return true;
}

static bool stop(struct walk *walk, const char *what, const char *key, struct quantity limit)
{
    struct finding finding = {.rule = CHECK_SNAPSHOT, .file = buffer_slice(&walk->path)};

    reply_finding(walk->reply, &finding, "%s %s (the limit %s)", what, limit.text, key);
    walk->refused = walk->stopped = true;
    return true;
}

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
        return refuse(walk, "it is a mount point. Only plain files and folders are collected");
    if (errno == EACCES)
        return refuse(walk, "it cannot be read. Give it read permission");
    if (errno == ENOENT || errno == ELOOP || errno == ENOTDIR)
        return refuse(walk, "it changed while it was being collected. Stop its writer first");
    return fail_errno(err, "open an entry of the folder");
}

static bool is_unchanged(int fd, const struct stat *before)
{
    struct stat now;

    return fstat(fd, &now) == 0 && now.st_ino == before->st_ino && now.st_mode == before->st_mode &&
           now.st_size == before->st_size && now.st_ctim.tv_sec == before->st_ctim.tv_sec &&
           now.st_ctim.tv_nsec == before->st_ctim.tv_nsec;
}

static bool copy_bytes(struct walk *walk, int fd, uint64_t size, struct error *err)
{
    uint8_t block[128 * KIB];
    size_t got = 1;

    pack_add_header(&walk->stream, buffer_slice(&walk->path), size);
    for (; size && got && !walk->stream.failure; size -= got) {
        if (!io_read(fd, block, size < sizeof block ? size : sizeof block, &got, err))
            return false;
        writer_add(&walk->stream, slice_of(block, got));
    }
    return true;
}

static bool take_file(struct walk *walk, int folder, const char *name, const struct stat *st,
                      struct error *err)
{
    const struct limits *limits = walk->limits;
    uint64_t size = (uint64_t)st->st_size;

    if (st->st_nlink > 1)
        return refuse(walk, "it is a hard link. Write a copy of its own");
    if (size > limits->snapshot_bytes - walk->bytes)
        return stop(walk, "with its full size, holes included, the files pass", "snapshotBytes",
                    units_format(UNIT_BYTES, limits->snapshot_bytes));
    walk->bytes += size;
    if (walk->refused)
        return true;
    AUTO_CLOSE int fd = open_beneath(folder, name, 0);

    if (fd < 0)
        return refuse_unopened(walk, err);
    if (is_unchanged(fd, st) && !copy_bytes(walk, fd, size, err))
        return false;
    return is_unchanged(fd, st) ||
           refuse(walk, "it changed while it was being collected. Stop its writer first");
}

static const char *special_file_problem(mode_t mode)
{
    if (S_ISLNK(mode))
        return "it is a symbolic link. Write a plain file";
    if (S_ISFIFO(mode))
        return "it is a FIFO. Write a plain file";
    return S_ISSOCK(mode) ? "it is a socket. Write a plain file"
                          : "it is a device. Write a plain file";
}

static bool take_folder(struct walk *walk, int parent, const char *name, uint64_t depth,
                        struct error *err);

static bool take_entry(struct walk *walk, int folder, const char *name, uint64_t depth,
                       struct error *err)
{
    const struct limits *limits = walk->limits;
    struct quantity most = units_format(UNIT_COUNT, limits->snapshot_files);
    struct stat st;

    if (fstatat(folder, name, &st, AT_SYMLINK_NOFOLLOW) < 0)
        return refuse_unopened(walk, err);
    if (!S_ISDIR(st.st_mode)) {
        if (++walk->files > limits->snapshot_files)
            return stop(walk, "there are more files than", "snapshotFiles", most);
        return S_ISREG(st.st_mode) ? take_file(walk, folder, name, &st, err)
                                   : refuse(walk, special_file_problem(st.st_mode));
    }
    if (++walk->folders > limits->snapshot_files * limits->snapshot_depth)
        return stop(walk, "there are more folders than it takes to hold files that number",
                    "snapshotFiles", most);
    if (depth == limits->snapshot_depth)
        return stop(walk, "folders are nested deeper than", "snapshotDepth",
                    units_format(UNIT_COUNT, limits->snapshot_depth));
    return take_folder(walk, folder, name, depth + 1, err);
}

static void close_listing(DIR **listing)
{
    if (*listing)
        closedir(*listing);
}

static bool take_folder(struct walk *walk, int parent, const char *name, uint64_t depth,
                        struct error *err)
{
    int fd = open_beneath(parent, name, O_DIRECTORY);
    AUTO(close_listing) DIR *listing = fd >= 0 ? fdopendir(fd) : NULL;
    size_t path_len = walk->path.len;
    const struct dirent *entry;

    if (!listing)
        return refuse_unopened(walk, err);
    while (!walk->stopped && (errno = 0, entry = readdir(listing))) {
        if (strcmp(entry->d_name, ".") == 0 || strcmp(entry->d_name, "..") == 0)
            continue;
        walk->path.len = path_len;
        buffer_printf(&walk->path, "%s%s", path_len ? "/" : "", entry->d_name);
        if (!buffer_ok(&walk->path, err) || !take_entry(walk, fd, entry->d_name, depth, err))
            return false;
    }
    return walk->stopped || errno == 0 || fail_errno(err, "list a folder");
}

bool collect_folder(void *state, const struct request *request, struct reply *reply,
                    struct error *err)
{
    struct walk walk = {.limits = &request->limits, .reply = reply, .path = buffer_new(MIB)};
    int stream;

    (void)state;
    if (!request_file(request, "stream", &stream, err))
        return false;
    writer_init(&walk.stream, stream);
    if (!take_folder(&walk, request->folder, ".", 0, err) || !writer_flush(&walk.stream, err))
        return false;
    reply_check(reply, CHECK_SNAPSHOT, "lazaret " LAZARET_VERSION);
    return true;
}
