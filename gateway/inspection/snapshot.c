#include "inspection/snapshot.h"

#include <fcntl.h>

#include "common/base/io.h"
#include "common/wire/pack.h"
#include "inspection/manifest.h"

#define PIPE_BYTES MIB

void snapshot_free(struct snapshot *snapshot)
{
    if (snapshot->is_frozen)
        close_fd(&snapshot->pack);
    reply_free(&snapshot->collection);
    arena_free(&snapshot->arena);
    *snapshot = (struct snapshot){0};
}

/* One pass over a pack: every byte is hashed as it goes by. */
struct intake {
    struct manifest manifest;
    int from;
    int to; /* or -1 to make no copy */
    uint64_t position;
};

static bool pass_on(struct intake *intake, struct slice bytes, struct error *err)
{
    intake->position += bytes.len;
    return intake->to < 0 || io_write(intake->to, bytes, err);
}

static bool read_exactly(struct intake *intake, uint8_t *out, size_t len, struct error *err)
{
    size_t got;

    if (!io_read(intake->from, out, len, &got, err))
        return false;
    return got == len ? pass_on(intake, slice_of(out, len), err)
                      : fail_as(err, ERROR_UNAVAILABLE, "the stream of files was cut short");
}

static bool take_bytes(struct intake *intake, struct snapshot_file *file, struct error *err)
{
    AUTO_HASHER struct hasher hasher = {0};
    uint8_t block[128 * KIB];

    file->offset = intake->position;
    for (uint64_t left = file->size; left;) {
        size_t step = left < sizeof block ? left : sizeof block;

        if (!read_exactly(intake, block, step, err))
            return false;
        hasher_add(&hasher, slice_of(block, step));
        left -= step;
    }
    return hasher_finish(&hasher, &file->digest, err);
}

/* Reads to the end of the pack, or to the first file that is refused. */
static bool take_entries(struct intake *intake, struct error *err)
{
    for (;;) {
        uint8_t header[PACK_HEADER_BYTES], name[PACK_MAX_NAME];
        struct snapshot_file *file;
        size_t got, name_len;
        uint64_t size;

        if (!io_read(intake->from, header, sizeof header, &got, err))
            return false;
        if (got == 0)
            return true;
        if (!pack_decode_header(slice_of(header, got), &name_len, &size))
            return fail_as(err, ERROR_UNAVAILABLE, "the stream of files is malformed");
        if (!pass_on(intake, slice_of(header, got), err) ||
            !read_exactly(intake, name, name_len, err) ||
            !manifest_add(&intake->manifest, slice_of(name, name_len), size, &file, err))
            return false;
        if (!file)
            return true;
        if (!take_bytes(intake, file, err))
            return false;
    }
}

static bool start_collector(const struct inspector *inspector, const struct order *order,
                            struct call *call, int *stream, struct error *err)
{
    static const char *const checks[] = {CHECK_SNAPSHOT, NULL};
    struct named_fd writes[FRAME_MAX_FDS + 1] = {0};
    struct order whole = *order;
    int ends[2];

    if (pipe2(ends, O_CLOEXEC) < 0)
        return fail_errno(err, "make a pipe");
    fcntl(ends[0], F_SETPIPE_SZ, (int)PIPE_BYTES); /* only for speed */
    writes[0] = (struct named_fd){"stream", ends[1]};
    for (size_t i = 0; order->writes && order->writes[i].name && i + 1 < FRAME_MAX_FDS; i++)
        writes[i + 1] = order->writes[i];
    whole.writes = writes;
    whole.checks = checks;
    call_start(inspector, &whole, call);
    close(ends[1]);
    *stream = ends[0];
    return true;
}

bool snapshot_collect(const struct inspector *inspector, const struct order *order,
                      struct snapshot *out, struct error *err)
{
    AUTO_REPLY struct reply reply = {0};
    AUTO_CLOSE int pack = -1;
    struct intake intake = {0};
    struct error failure;
    struct call call;

    if (!manifest_begin(&inspector->limits, out, &intake.manifest, err) ||
        !io_scratch_file(inspector->scratch, &pack, err) ||
        !start_collector(inspector, order, &call, &intake.from, err))
        return false;
    intake.to = pack;
    bool copied = take_entries(&intake, err);
    bool refused = json_array_size(out->collection.findings) > 0;

    close_fd(&intake.from);
    if (refused)
        call_cancel(&call);
    if (!call_finish(&call, &reply, &failure)) {
        if (copied || err->kind == ERROR_UNAVAILABLE)
            *err = failure;
        return refused;
    }
    if (refused)
        return true;
    /* A collector that refuses a file may stop in the middle of it. */
    reply_free(&out->collection);
    out->collection = reply;
    reply = (struct reply){0};
    return json_array_size(out->collection.findings) > 0 ||
           (copied && manifest_freeze(&intake.manifest, &pack, err));
}

bool snapshot_of_folder(const struct inspector *inspector, int folder, struct snapshot *out,
                        struct error *err)
{
    struct order order = {.worker = "collect", .operation = "folder", .folder = &folder};

    return snapshot_collect(inspector, &order, out, err);
}

bool snapshot_of_file(const struct inspector *inspector, const char *name, int fd,
                      struct snapshot *out, struct error *err)
{
    AUTO_CLOSE int pack = -1;
    AUTO_CLOSE int source = -1;
    struct snapshot_file *file;
    struct intake intake = {0};
    struct writer header;
    uint64_t size;

    if (!manifest_begin(&inspector->limits, out, &intake.manifest, err) ||
        !io_reopen_readonly(fd, &source, err) || !io_size(source, &size, err) ||
        !manifest_add(&intake.manifest, slice_text(name), size, &file, err))
        return false;
    if (!file)
        return true;
    if (!io_scratch_file(inspector->scratch, &pack, err))
        return false;
    writer_init(&header, pack);
    pack_add_header(&header, slice_text(name), size);
    intake.from = source;
    intake.to = pack;
    intake.position = writer_position(&header);
    return writer_flush(&header, err) && take_bytes(&intake, file, err) &&
           manifest_freeze(&intake.manifest, &pack, err);
}

bool snapshot_of_pack(const struct inspector *inspector, int pack, struct snapshot *out,
                      struct error *err)
{
    AUTO_CLOSE int own = -1;
    struct intake intake = {.to = -1};

    if (!manifest_begin(&inspector->limits, out, &intake.manifest, err) ||
        !io_reopen_readonly(pack, &own, err))
        return false;
    intake.from = own;
    return take_entries(&intake, err) && manifest_freeze(&intake.manifest, &own, err);
}

bool snapshot_of_nothing(const struct inspector *inspector, struct snapshot *out, struct error *err)
{
    AUTO_CLOSE int pack = -1;

    return io_memory_file(&pack, err) && snapshot_of_pack(inspector, pack, out, err);
}
