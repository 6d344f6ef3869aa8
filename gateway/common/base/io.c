#include "common/base/io.h"

#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/stat.h>

#include "common/base/path.h"

bool io_read(int fd, void *out, size_t len, size_t *got, struct error *err)
{
    for (*got = 0; *got < len;) {
        ssize_t count = TEMP_FAILURE_RETRY(read(fd, (uint8_t *)out + *got, len - *got));

        if (count < 0)
            return fail_errno(err, "read");
        if (count == 0)
            break;
        *got += (size_t)count;
    }
    return true;
}

bool io_read_at(int fd, void *out, size_t len, uint64_t offset, struct error *err)
{
    for (size_t got = 0; got < len;) {
        ssize_t count =
            TEMP_FAILURE_RETRY(pread(fd, (uint8_t *)out + got, len - got, (off_t)(offset + got)));

        if (count < 0)
            return fail_errno(err, "read");
        if (count == 0)
            return fail(err, "read: the file ends early");
        got += (size_t)count;
    }
    return true;
}

bool io_read_all(int fd, struct buffer *out, struct error *err)
{
    uint8_t block[16 * KIB];
    size_t got;

    do {
        if (!io_read(fd, block, sizeof block, &got, err))
            return false;
        buffer_add(out, slice_of(block, got));
        if (out->failed)
            return fail_as(err, ERROR_TOO_LARGE, "larger than the limit of %zu bytes", out->max);
    } while (got == sizeof block);
    return true;
}

bool io_write(int fd, struct slice bytes, struct error *err)
{
    while (bytes.len) {
        ssize_t count = TEMP_FAILURE_RETRY(write(fd, bytes.ptr, bytes.len));

        if (count < 0)
            return fail_errno(err, "write");
        bytes = slice_skip(bytes, (size_t)count);
    }
    return true;
}

bool io_copy(int from, uint64_t offset, uint64_t len, int to, struct error *err)
{
    off_t position = (off_t)offset;

    while (len) {
        ssize_t count = TEMP_FAILURE_RETRY(sendfile(to, from, &position, len < GIB ? len : GIB));

        if (count < 0)
            return fail_errno(err, "copy");
        if (count == 0)
            return fail(err, "copy: the file ends early");
        len -= (uint64_t)count;
    }
    return true;
}

bool io_size(int fd, uint64_t *size, struct error *err)
{
    struct stat st;

    if (fstat(fd, &st) < 0)
        return fail_errno(err, "stat");
    *size = (uint64_t)st.st_size;
    return true;
}

static bool blame_path(struct error *err, const char *verb, const char *path)
{
    error_set_errno(err, "cannot %s %s", verb, path);
    if (err->kind == ERROR_INTERNAL)
        err->kind = ERROR_INVALID;
    return false;
}

bool io_open_path(const char *path, int *fd, struct error *err)
{
    *fd = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
    return *fd >= 0 || blame_path(err, "open", path);
}

bool io_read_path(const char *path, struct buffer *out, struct error *err)
{
    AUTO_CLOSE int fd = -1;

    if (!io_open_path(path, &fd, err))
        return false;
    return io_read_all(fd, out, err) || fail_as(err, ERROR_INVALID, "%s: %s", path, err->text);
}

bool io_write_path(const char *path, struct slice bytes, struct error *err)
{
    struct path draft = path_format("%s.XXXXXX", path);
    AUTO_CLOSE int fd = mkostemp(draft.text, O_CLOEXEC);

    if (fd < 0)
        return blame_path(err, "write", path);
    if (!io_write(fd, bytes, err) || fsync(fd) < 0 || rename(draft.text, path) < 0) {
        blame_path(err, "write", path);
        unlink(draft.text);
        return false;
    }
    AUTO_CLOSE int folder = open(dirname(draft.text), O_RDONLY | O_DIRECTORY | O_CLOEXEC);

    return (folder >= 0 && fsync(folder) == 0) || blame_path(err, "sync", path);
}

bool io_make_folder(const char *path, struct error *err)
{
    char prefix[PATH_MAX];
    size_t len = strlen(path);

    if (len == 0 || len >= sizeof prefix)
        return fail_as(err, ERROR_INVALID, "a folder's path is empty or too long");
    for (size_t end = 1; end <= len; end++) {
        if (end < len && path[end] != '/')
            continue;
        memcpy(prefix, path, end);
        prefix[end] = '\0';
        if (mkdir(prefix, 0700) < 0 && errno != EEXIST)
            return blame_path(err, "make the folder", prefix);
    }
    return true;
}

bool io_memory_file(int *fd, struct error *err)
{
    *fd = memfd_create("lazaret", MFD_CLOEXEC | MFD_ALLOW_SEALING);
    return *fd >= 0 || fail_errno(err, "make a file in memory");
}

bool io_scratch_file(const char *folder, int *fd, struct error *err)
{
    *fd = open(folder, O_TMPFILE | O_RDWR | O_CLOEXEC, 0600);
    if (*fd < 0 && errno == EOPNOTSUPP) {
        struct path path = path_join(folder, "lazaret-XXXXXX");

        if ((*fd = mkostemp(path.text, O_CLOEXEC)) >= 0)
            unlink(path.text);
    }
    return *fd >= 0 || fail_errno(err, "make a scratch file in %s", folder);
}

bool io_reopen_readonly(int fd, int *out, struct error *err)
{
    char path[32];

    snprintf(path, sizeof path, "/proc/self/fd/%d", fd);
    *out = open(path, O_RDONLY | O_CLOEXEC);
    return *out >= 0 || fail_errno(err, "reopen a file read-only");
}

void io_close_folder(DIR **folder)
{
    int saved = errno;

    if (*folder)
        closedir(TAKE(*folder));
    errno = saved;
}

bool io_map(int fd, struct slice *out, struct error *err)
{
    uint64_t size;

    if (!io_size(fd, &size, err))
        return false;
    *out = SLICE("");
    if (size == 0)
        return true;
    void *ptr = mmap(NULL, size, PROT_READ, MAP_PRIVATE, fd, 0);

    if (ptr == MAP_FAILED)
        return fail_errno(err, "map a file");
    *out = slice_of(ptr, size);
    return true;
}

void io_unmap(struct slice *mapping)
{
    if (mapping->len)
        munmap((void *)mapping->ptr, mapping->len);
    *mapping = SLICE("");
}
