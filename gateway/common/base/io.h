/* io.h: whole reads and writes on descriptors, and files with no name. */
#pragma once

#include <dirent.h>

#include "common/base/buffer.h"

/* Reads until `len` bytes or the end of the stream. */
MUST_USE bool io_read(int fd, void *out, size_t len, size_t *got, struct error *err);
/* Reads exactly `len` bytes at `offset`. */
MUST_USE bool io_read_at(int fd, void *out, size_t len, uint64_t offset, struct error *err);
/* Appends the rest of the stream, and fails past the buffer's cap. */
MUST_USE bool io_read_all(int fd, struct buffer *out, struct error *err);
MUST_USE bool io_write(int fd, struct slice bytes, struct error *err);
/* Appends `len` bytes of the file `from`, starting at `offset`, to `to`. */
MUST_USE bool io_copy(int from, uint64_t offset, uint64_t len, int to, struct error *err);
MUST_USE bool io_size(int fd, uint64_t *size, struct error *err);

/* For paths that an operator or the caller of a command gave: a failure is ERROR_INVALID. */
MUST_USE bool io_open_path(const char *path, int *fd, struct error *err);
MUST_USE bool io_read_path(const char *path, struct buffer *out, struct error *err);
/* Creates or replaces the file in one step, readable by its owner alone, and syncs it. */
MUST_USE bool io_write_path(const char *path, struct slice bytes, struct error *err);
/* Makes a folder, and any missing parent, for its owner alone. */
MUST_USE bool io_make_folder(const char *path, struct error *err);

/* A file with no name: in memory, or on the disk that holds `folder`. */
MUST_USE bool io_memory_file(int *fd, struct error *err);
MUST_USE bool io_scratch_file(const char *folder, int *fd, struct error *err);

/* A second, read-only descriptor for the same file, with an offset of its own. */
MUST_USE bool io_reopen_readonly(int fd, int *out, struct error *err);

void io_close_folder(DIR **folder);
#define AUTO_FOLDER AUTO(io_close_folder)

/* Maps the whole file read-only. */
MUST_USE bool io_map(int fd, struct slice *out, struct error *err);
void io_unmap(struct slice *mapping);
#define AUTO_UNMAP AUTO(io_unmap)
