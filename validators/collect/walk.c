#include "validators/collect/walk.h"

#include <fcntl.h>

bool walk_begin(const struct request *request, struct reply *reply, struct walk *out,
                struct error *err)
{
    int stream;

    *out = (struct walk){.limits = &request->limits, .reply = reply, .path = buffer_new(MIB)};
    if (!request_file(request, "stream", &stream, err))
        return false;
    writer_init(&out->stream, stream);
    return true;
}

bool walk_end(struct walk *walk, const char *version, struct error *err)
{
    buffer_free(&walk->path);
    if (!writer_flush(&walk->stream, err))
        return false;
    reply_check(walk->reply, CHECK_SNAPSHOT, version);
    return true;
}

bool walk_enter(struct walk *walk, size_t folder_len, struct slice name, struct error *err)
{
    walk->path.len = folder_len;
    buffer_add_text(&walk->path, folder_len ? "/" : "");
    buffer_add(&walk->path, name);
    return buffer_ok(&walk->path, err);
}

bool walk_refuse(struct walk *walk, const char *problem)
{
    struct finding finding = {.rule = CHECK_SNAPSHOT, .file = buffer_slice(&walk->path)};

    reply_finding(walk->reply, &finding, "%s", problem);
    walk->refused = true;
    return true;
}

bool walk_refuse_change(struct walk *walk)
{
    reply_data(walk->reply, "changed", json_true());
    return walk_refuse(walk, "it changed while it was being collected. Stop its writer first");
}

static void stop(struct walk *walk, const char *what, const char *key, struct quantity limit)
{
    struct finding finding = {.rule = CHECK_SNAPSHOT, .file = buffer_slice(&walk->path)};

    reply_finding(walk->reply, &finding, "%s %s (the limit %s)", what, limit.text, key);
    walk->refused = walk->stopped = true;
}

bool walk_admits_folder(struct walk *walk, uint64_t depth)
{
    const struct limits *limits = walk->limits;

    if (++walk->folders > limits->snapshot_files * limits->snapshot_depth)
        stop(walk, "there are more folders than it takes to hold files that number",
             "snapshotFiles", units_format(UNIT_COUNT, limits->snapshot_files));
    else if (depth == limits->snapshot_depth)
        stop(walk, "folders are nested deeper than", "snapshotDepth",
             units_format(UNIT_COUNT, limits->snapshot_depth));
    return !walk->stopped;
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

bool walk_admits_file(struct walk *walk, mode_t mode, uint64_t links, uint64_t size)
{
    const struct limits *limits = walk->limits;

    if (++walk->files > limits->snapshot_files)
        stop(walk, "there are more files than", "snapshotFiles",
             units_format(UNIT_COUNT, limits->snapshot_files));
    else if (!S_ISREG(mode))
        walk_refuse(walk, special_file_problem(mode));
    else if (links > 1)
        walk_refuse(walk, "it is a hard link. Write a copy of its own");
    else if (size > limits->snapshot_bytes - walk->bytes)
        stop(walk, "with its full size, holes included, the files pass", "snapshotBytes",
             units_format(UNIT_BYTES, limits->snapshot_bytes));
    else
        walk->bytes += size;
    return !walk->refused;
}

bool entry_is_unchanged(int fd, const char *path, const struct stat *before)
{
    struct stat now;

    return fstatat(fd, path, &now, AT_EMPTY_PATH | AT_SYMLINK_NOFOLLOW) == 0 &&
           now.st_ino == before->st_ino && now.st_mode == before->st_mode &&
           now.st_size == before->st_size && now.st_ctim.tv_sec == before->st_ctim.tv_sec &&
           now.st_ctim.tv_nsec == before->st_ctim.tv_nsec;
}
