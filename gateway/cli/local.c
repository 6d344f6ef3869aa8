#include "cli/local.h"

#include <sys/stat.h>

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

struct exports {
    int fds[POLICY_MAX_INPUTS];
    size_t count;
};

static void exports_close(struct exports *exports)
{
    while (exports->count)
        close_fd(&exports->fds[--exports->count]);
}

static bool open_export(const struct inspector *inspector, const char *path,
                        struct exports *exports, struct error *err)
{
    int *fd = &exports->fds[exports->count++];
    struct stat st;

    if (!io_open_path(path, fd, err))
        return false;
    if (fstat(*fd, &st) < 0)
        return fail_errno(err, "stat %s", path);
    if (S_ISDIR(st.st_mode))
        return fail_as(err, ERROR_INVALID, "%s is a folder. An input is one file", path);
    return S_ISREG(st.st_mode) || spool(inspector, fd, err);
}

static bool find_path(const struct local_input *inputs, const char *name, const char **path,
                      struct error *err)
{
    for (*path = NULL; inputs->name; inputs++) {
        if (strcmp(inputs->name, name) != 0)
            continue;
        if (*path)
            return fail_as(err, ERROR_INVALID, "the input %s is given twice", name);
        *path = inputs->path;
    }
    return *path || fail_as(err, ERROR_INVALID,
                            "the policy needs the input %s: add --input %s=FILE", name, name);
}

static bool check_known(const struct policy *policy, const struct local_input *inputs,
                        struct error *err)
{
    const char *known[POLICY_MAX_INPUTS + 1] = {0};

    for (size_t i = 0; i < policy->input_count; i++)
        known[i] = policy->inputs[i].name;
    for (; inputs->name; inputs++)
        if (!policy_input(policy, inputs->name))
            return fail_as(err, ERROR_INVALID, "the policy has no input \"%s\". It has: %s",
                           inputs->name, known[0] ? names_join(known).text : "none");
    return true;
}

bool local_stage(const struct inspector *inspector, const struct policy *policy,
                 const struct local_input *inputs, struct stagers *out, struct error *err)
{
    AUTO(exports_close) struct exports exports = {0};
    const char *path;

    if (!check_known(policy, inputs, err))
        return false;
    for (size_t i = 0; i < policy->input_count; i++)
        if (!find_path(inputs, policy->inputs[i].name, &path, err) ||
            !open_export(inspector, path, &exports, err))
            return false;
    return stage_begin(inspector, policy, exports.fds, false, out, err);
}
