/* walk.h: what every reader of a tree of files shares: the stream, the limits and the refusals.
 *
 * The tree is hostile. A refusal is a finding about the entry at `path`, and never an error. */
#pragma once

#include <sys/stat.h>

#include "common/base/writer.h"
#include "common/confine/worker.h"

struct walk {
    const struct limits *limits;
    struct reply *reply;
    struct writer stream;
    struct buffer path;
    uint64_t files, folders, bytes;
    bool refused; /* nothing more is copied, but further faults are still named */
    bool stopped; /* a limit is passed, so the walk ends */
};

MUST_USE bool walk_begin(const struct request *request, struct reply *reply, struct walk *out,
                         struct error *err);
/* Says that the check ran to its end. */
MUST_USE bool walk_end(struct walk *walk, const char *version, struct error *err);

/* Moves to the entry `name` of the folder whose path is `folder_len` bytes long. */
MUST_USE bool walk_enter(struct walk *walk, size_t folder_len, struct slice name,
                         struct error *err);
/* Each counts the entry, and says whether to read it. `depth` is that of the folder's parent. */
bool walk_admits_folder(struct walk *walk, uint64_t depth);
bool walk_admits_file(struct walk *walk, mode_t mode, uint64_t links, uint64_t size);

/* Both are true, for `return walk_refuse(...)`. */
bool walk_refuse(struct walk *walk, const char *problem);
bool walk_refuse_change(struct walk *walk);

/* An empty `path` means `fd` itself. */
bool entry_is_unchanged(int fd, const char *path, const struct stat *before);
