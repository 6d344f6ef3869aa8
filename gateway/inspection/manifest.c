#include "inspection/manifest.h"

#include <inttypes.h>

#include "common/base/utf8.h"

enum { SEGMENT_MAX_BYTES = 255, PATH_MAX_BYTES = 1024 };

bool manifest_begin(const struct limits *limits, struct snapshot *snapshot, struct manifest *out,
                    struct error *err)
{
    *out = (struct manifest){.limits = limits, .snapshot = snapshot};
    snapshot->collection = reply_new();
    reply_check(&snapshot->collection, CHECK_SNAPSHOT, "lazaret " LAZARET_VERSION);
    snapshot->files =
        arena_alloc(&snapshot->arena, limits->snapshot_files, sizeof *snapshot->files);
    return snapshot->files || fail_memory(err);
}

static const char *character_problem(struct slice name)
{
    uint32_t code;

    while (utf8_take(&name, &code)) {
        if (unicode_is_control(code) || unicode_is_bidi_control(code))
            return "its name holds a control character";
        if (code == '\\')
            return "its name holds a backslash, which some systems read as a folder";
    }
    return name.len ? "its name is not UTF-8" : NULL;
}

static const char *name_problem(struct slice name, const struct limits *limits)
{
    struct slice rest = name, segment;
    uint64_t depth = 0;

    if (name.len > PATH_MAX_BYTES)
        return "its path is longer than 1024 bytes";
    for (bool more = true; more; depth += more) {
        more = slice_split(&rest, '/', &segment);
        if (segment.len == 0 || slice_is(segment, ".") || slice_is(segment, ".."))
            return "its path is not a plain one inside the outputs";
        if (segment.len > SEGMENT_MAX_BYTES)
            return "its name is longer than 255 bytes";
    }
    if (depth > limits->snapshot_depth)
        return "it is in more nested folders than the limit snapshotDepth allows";
    return character_problem(name);
}

static bool admit(struct manifest *manifest, struct slice name, uint64_t size)
{
    const struct limits *limits = manifest->limits;
    struct reply *reply = &manifest->snapshot->collection;
    struct finding finding = {.rule = CHECK_SNAPSHOT, .file = name};
    const char *problem = name_problem(name, limits);

    if (problem)
        reply_finding(reply, &finding, "%s. Give the file a plain name", problem);
    else if (manifest->snapshot->file_count == limits->snapshot_files)
        reply_finding(reply, &finding,
                      "there are more than %" PRIu64 " files (the limit snapshotFiles)",
                      limits->snapshot_files);
    else if (size > limits->snapshot_bytes - manifest->total_bytes)
        reply_finding(reply, &finding,
                      "with its %" PRIu64 " bytes the files pass %s (the limit snapshotBytes)",
                      size, units_format(UNIT_BYTES, limits->snapshot_bytes).text);
    else
        return true;
    return false;
}

bool manifest_add(struct manifest *manifest, struct slice name, uint64_t size,
                  struct snapshot_file **file, struct error *err)
{
    struct snapshot *snapshot = manifest->snapshot;

    *file = NULL;
    if (!admit(manifest, name, size))
        return !snapshot->collection.failed || fail_memory(err);
    const char *copy = arena_copy(&snapshot->arena, name);

    if (!copy)
        return fail_memory(err);
    *file = &snapshot->files[snapshot->file_count++];
    **file = (struct snapshot_file){.name = copy, .size = size};
    manifest->total_bytes += size;
    return true;
}

static int compare_files(const void *a, const void *b)
{
    return strcmp(((const struct snapshot_file *)a)->name, ((const struct snapshot_file *)b)->name);
}

/* Whether another file has this one's name, or the name of a folder that it is in. */
static bool collides(const struct snapshot *snapshot, size_t index)
{
    const char *name = snapshot->files[index].name;
    char folder[PATH_MAX_BYTES + 1];

    if (index > 0 && strcmp(snapshot->files[index - 1].name, name) == 0)
        return true;
    for (const char *slash = strchr(name, '/'); slash; slash = strchr(slash + 1, '/'))
        if (slice_to_text(slice_of(name, (size_t)(slash - name)), folder, sizeof folder) &&
            snapshot_find(snapshot, folder))
            return true;
    return false;
}

const struct snapshot_file *snapshot_find(const struct snapshot *snapshot, const char *name)
{
    struct snapshot_file key = {.name = name};

    return bsearch(&key, snapshot->files, snapshot->file_count, sizeof key, compare_files);
}

json_t *snapshot_listing(const struct snapshot *snapshot)
{
    AUTO_JSON json_t *listing = json_array();

    for (size_t i = 0; i < snapshot->file_count; i++) {
        const struct snapshot_file *file = &snapshot->files[i];
        json_t *entry = json_pack("{ss sI ss}", "name", file->name, "size", (json_int_t)file->size,
                                  "digest", digest_format(&file->digest).text);

        if (json_array_append_new(listing, entry) != 0)
            return NULL;
    }
    return TAKE(listing);
}

bool manifest_freeze(struct manifest *manifest, int *pack, struct error *err)
{
    struct snapshot *snapshot = manifest->snapshot;

    qsort(snapshot->files, snapshot->file_count, sizeof *snapshot->files, compare_files);
    for (size_t i = 0; i < snapshot->file_count; i++) {
        struct finding finding = {.rule = CHECK_SNAPSHOT,
                                  .file = slice_text(snapshot->files[i].name)};

        if (collides(snapshot, i))
            reply_finding(&snapshot->collection, &finding,
                          "its name, or that of its folder, is also another file's");
    }
    if (snapshot->collection.failed)
        return fail_memory(err);
    if (json_array_size(snapshot->collection.findings))
        return true;
    AUTO_JSON json_t *listing = snapshot_listing(snapshot);

    if (!digest_json(listing, &snapshot->digest, err))
        return false;
    snapshot->pack = take_fd(pack);
    snapshot->is_frozen = true;
    return true;
}
