#include "cli/local.h"

#include <sys/stat.h>

#include "cli/inputs.h"
#include "common/base/io.h"

static bool set_limit(struct limits *limits, const char *text, struct error *err)
{
    struct slice name;
    const char *value;

    if (!args_split("limit", text, &name, &value, err))
        return false;
#define X(member, key, unit, fallback)                                                             \
    if (slice_is(name, key))                                                                       \
        return (units_parse(unit, slice_text(value), &limits->member) && limits->member > 0) ||    \
               fail_as(err, ERROR_INVALID, "the limit " key " must be %s", units_example(unit));
    LIMITS(X)
#undef X
#define X(member, key, unit, fallback) " " key
    return fail_as(err, ERROR_INVALID, "there is no limit \"%.*s\". There are:" LIMITS(X),
                   SLICE_ARGS(name));
#undef X
}

bool local_open(const struct arguments *args, struct inspector *out, struct error *err)
{
    const char *scratch = getenv("TMPDIR");

    out->limits = limits_default();
    out->scratch = scratch && scratch[0] ? scratch : "/tmp";
    for (size_t i = 0; args_nth(args, "limit", i); i++)
        if (!set_limit(&out->limits, args_nth(args, "limit", i), err))
            return false;
    return launcher_start(getenv("LAZARET_SIGNATURES"), &out->launcher, err);
}

/* Workers read by position, so what comes through a pipe is written down first. */
static bool spool(const struct inspector *inspector, int *fd, struct error *err)
{
    AUTO_CLOSE int stream = take_fd(fd);
    uint8_t block[64 * KIB];
    size_t got = 1;

    if (!io_scratch_file(inspector->scratch, fd, err))
        return false;
    for (uint64_t total = 0; got && total <= inspector->limits.input_bytes; total += got)
        if (!io_read(stream, block, sizeof block, &got, err) ||
            !io_write(*fd, slice_of(block, got), err))
            return false;
    return true;
}

static bool open_export(const struct inspector *inspector, const char *path, int *fd,
                        struct error *err)
{
    struct stat st;

    if (!io_open_path(path, fd, err))
        return false;
    if (fstat(*fd, &st) < 0)
        return fail_errno(err, "stat %s", path);
    if (S_ISDIR(st.st_mode))
        return fail_as(err, ERROR_INVALID, "%s is a folder. Give each of its files an --input",
                       path);
    return S_ISREG(st.st_mode) || spool(inspector, fd, err);
}

bool local_exports(const struct arguments *args, const struct inspector *inspector,
                   const struct policy *policy, struct exports *out, struct error *err)
{
    if (!inputs_from_args(args, out, err) || !exports_check_names(out, policy, err))
        return false;
    for (struct export_file *file = out->files; file < out->files + out->count; file++) {
        file->is_readable = file->is_settled_by_holder = true;
        if (!open_export(inspector, file->source, &file->fd, err))
            return false;
    }
    return exports_check_distinct(out, err);
}
