#include "flow/authoring/sample.h"

#include <ctype.h>
#include <strings.h>
#include <sys/stat.h>

#include "common/base/io.h"
#include "flow/authoring/paths.h"

static bool fail_for_finding(const json_t *findings, struct error *err)
{
    const json_t *first = json_array_get(findings, 0);

    return !first || fail_as(err, ERROR_BAD_INPUT, "%s", json_get_text(first, "message"));
}

/* With a NULL `worker`, there is only the name to go by. */
static bool describe(const struct inspector *inspector, const char *worker, struct slice name,
                     int fd, json_t *samples, struct error *err)
{
    struct order order = {worker, "describe", NAMES(CHECK_INPUT), .reads = FILES({"export", fd})};
    AUTO_REPLY struct reply reply = {0};

    if (worker &&
        (!call_worker(inspector, &order, &reply, err) || !fail_for_finding(reply.findings, err)))
        return fail_within(err, "the sample %.*s", SLICE_ARGS(name));
    AUTO_JSON json_t *sample = worker ? json_incref(reply.data) : json_object();

    return json_put(sample, "name", json_stringn((const char *)name.ptr, name.len), err) &&
           json_push(samples, TAKE(sample), err);
}

static bool open_sample(const char *path, int *fd, bool *is_folder, struct error *err)
{
    struct stat st;

    if (!io_open_path(path, fd, err))
        return false;
    if (fstat(*fd, &st) < 0 || !(S_ISREG(st.st_mode) || (is_folder && S_ISDIR(st.st_mode))))
        return fail_as(err, ERROR_INVALID, "%s is not a regular file", path);
    if (is_folder)
        *is_folder = S_ISDIR(st.st_mode);
    return true;
}

bool sample_input(const struct inspector *inspector, struct slice name, const char *path,
                  json_t *samples, struct error *err)
{
    AUTO_CLOSE int fd = -1;

    return open_sample(path, &fd, NULL, err) &&
           describe(inspector, "table", name, fd, samples, err);
}

static const char *worker_for_output(const char *name)
{
    const char *extension = path_extension(name);

    return strcasecmp(extension, "csv") == 0    ? "table"
           : strcasecmp(extension, "json") == 0 ? "schema"
                                                : NULL;
}

/* "bank_march" for "Bank March.csv". */
static void add_input_name(struct buffer *out, const char *file)
{
    struct slice stem = slice_head(path_stem(file), NAME_MAX_BYTES / 2), next;

    if (!stem.len || !isalpha(stem.ptr[0]))
        buffer_add_text(out, "input_");
    while (slice_take(&stem, 1, &next))
        buffer_add_byte(out, isalnum(next.ptr[0]) ? (uint8_t)tolower(next.ptr[0]) : '_');
}

bool sample_upload(const struct inspector *inspector, bool is_input, const char *file, int fd,
                   json_t *samples, struct error *err)
{
    AUTO_BUFFER struct buffer name = buffer_new(NAME_MAX_BYTES);

    if (!is_input)
        return describe(inspector, worker_for_output(file), slice_text(file), fd, samples, err);
    add_input_name(&name, file);
    return buffer_ok(&name, err) &&
           describe(inspector, "table", buffer_slice(&name), fd, samples, err);
}

static bool sample_file(const struct inspector *inspector, const struct snapshot *snapshot,
                        const struct snapshot_file *file, json_t *samples, struct error *err)
{
    const char *worker = worker_for_output(file->name);
    AUTO_CLOSE int fd = -1;

    if (worker && (!io_scratch_file(inspector->scratch, &fd, err) ||
                   !io_copy(snapshot->pack, file->offset, file->size, fd, err)))
        return false;
    return describe(inspector, worker, slice_text(file->name), fd, samples, err);
}

bool sample_outputs(const struct inspector *inspector, const char *path, json_t *samples,
                    struct error *err)
{
    AUTO_SNAPSHOT struct snapshot snapshot = {0};
    AUTO_CLOSE int fd = -1;
    bool is_folder;

    if (!open_sample(path, &fd, &is_folder, err) ||
        !(is_folder ? snapshot_of_folder(inspector, fd, &snapshot, err)
                    : snapshot_of_file(inspector, path_base(path), fd, &snapshot, err)))
        return false;
    if (!fail_for_finding(snapshot.collection.findings, err))
        return fail_within(err, "%s", path);
    if (!snapshot.file_count)
        return fail_as(err, ERROR_INVALID, "%s is empty. Put a job's sample outputs in it", path);
    for (size_t i = 0; i < snapshot.file_count; i++)
        if (!sample_file(inspector, &snapshot, &snapshot.files[i], samples, err))
            return false;
    return true;
}
