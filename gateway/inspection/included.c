#include "inspection/included.h"

#include "common/base/io.h"
#include "common/wire/pack.h"
#include "common/wire/preview.h"

static const char *const preview_checks[] = {CHECK_PREVIEW, NULL};

/* A range of a file. */
struct stretch {
    int fd;
    uint64_t offset, size;
};

static bool append_entry(int pack, const char *name, struct stretch bytes, struct error *err)
{
    struct writer out;

    if (lseek(pack, 0, SEEK_END) < 0)
        return fail_errno(err, "seek in a pack");
    writer_init(&out, pack);
    pack_add_header(&out, slice_text(name), bytes.size);
    return writer_flush(&out, err) && io_copy(bytes.fd, bytes.offset, bytes.size, pack, err);
}

static bool redraw(const struct inspector *inspector, struct stretch image, int png,
                   struct error *err)
{
    AUTO_JSON json_t *backdrop = json_pack("{sb}", "on_white", true);
    AUTO_REPLY struct reply decoded = {0};
    AUTO_REPLY struct reply drawn = {0};
    AUTO_CLOSE int alone = -1;
    AUTO_CLOSE int pixels = -1;

    if (!io_scratch_file(inspector->scratch, &alone, err) ||
        !io_scratch_file(inspector->scratch, &pixels, err) ||
        !append_entry(alone, "picture", image, err))
        return false;
    struct order decode = {"preview",
                           "pixels",
                           preview_checks,
                           .args = backdrop,
                           .reads = FILES({"snapshot", alone}),
                           .writes = FILES({"pixels", pixels})};

    if (!call_worker(inspector, &decode, &decoded, err))
        return false;
    AUTO_JSON json_t *size =
        json_pack("{sI sI}", "width", (json_int_t)json_get_int(decoded.data, "width"), "height",
                  (json_int_t)json_get_int(decoded.data, "height"));
    struct order draw = {"render",
                         "picture",
                         preview_checks,
                         .args = size,
                         .reads = FILES({"pixels", pixels}),
                         .writes = FILES({"picture", png})};

    return call_worker(inspector, &draw, &drawn, err);
}

static bool add_picture(const struct inspector *inspector, const char *name, struct stretch image,
                        int tables, struct reply *reply, struct error *err)
{
    AUTO_CLOSE int png = -1;
    uint64_t size;

    if (!io_scratch_file(inspector->scratch, &png, err) || !redraw(inspector, image, png, err) ||
        !io_size(png, &size, err))
        return false;
    if (size <= REPORT_PICTURE_BYTES)
        return append_entry(tables, name, (struct stretch){png, 0, size}, err);
    reply_finding(reply, &(struct finding){.rule = CHECK_RENDER, .file = slice_text(name)},
                  "redrawn, this picture takes more than %s. Give it fewer pixels",
                  units_format(UNIT_BYTES, REPORT_PICTURE_BYTES).text);
    return true;
}

bool included_add(const struct inspector *inspector, const struct inspection_order *order,
                  int tables, struct reply *reply, struct error *err)
{
    const struct policy *policy = order->policy;

    for (const struct output *output = policy->outputs;
         output < policy->outputs + policy->output_count; output++) {
        const struct snapshot_file *file =
            output->included ? snapshot_find(order->snapshot, output->pattern) : NULL;

        if (!file)
            continue;
        struct stretch bytes = {order->snapshot->pack, file->offset, file->size};

        if (!(output->included == INCLUDED_PICTURE
                  ? add_picture(inspector, file->name, bytes, tables, reply, err)
                  : append_entry(tables, file->name, bytes, err)))
            return false;
    }
    return true;
}
