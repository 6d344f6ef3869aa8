/* The walk over an ext4 drive. A drive is mostly zeros, so the input lists the other parts: each is
 * a two-byte number and the CELL_BYTES that stand at that multiple of CELL_BYTES.
 *
 * A drive that is not refused gives a whole pack, within the limits. */
#include <sys/types.h>

#include <ext2fs/ext2fs.h>

#include "common/base/names.h"
#include "common/wire/pack.h"
#include "tests/fuzz/support/operation.h"
#include "validators/collect/ext4.h"

enum { CELL_BYTES = 16, DRIVE_BYTES = 64 * KIB };

/* The worker leaves its file system open and exits, so the linker lets this see what to free. */
__typeof__(ext2fs_open) open_drive __asm__("__real_ext2fs_open");
__typeof__(ext2fs_open) keep_drive __asm__("__wrap_ext2fs_open");
static ext2_filsys opened;

errcode_t keep_drive(const char *name, int flags, int superblock, unsigned block_size,
                     io_manager manager, ext2_filsys *out)
{
    errcode_t code = open_drive(name, flags, superblock, block_size, manager, out);

    opened = code ? NULL : *out;
    return code;
}

static void check_stream(struct slice pack, const struct limits *limits)
{
    struct pack_entry entry;
    uint64_t files = 0, bytes = 0;

    for (; pack_next(&pack, &entry); files++)
        bytes += entry.bytes.len;
    HOLDS(files <= limits->snapshot_files && bytes <= limits->snapshot_bytes);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    AUTO_HARNESS struct harness harness = harness_new(NULL);
    struct slice input = slice_of(data, size), cell;
    uint8_t image[DRIVE_BYTES] = {0};
    uint64_t number;

    while (slice_take_le(&input, 2, &number) && slice_take(&input, CELL_BYTES, &cell))
        memcpy(&image[number * CELL_BYTES % DRIVE_BYTES], cell.ptr, cell.len);
    if (size % 2)
        json_object_set_new(harness.request.args, "outputs", json_string("/out/"));
    harness.request.limits.snapshot_files = 8;
    harness.request.limits.snapshot_depth = 4;
    harness_add(&harness, "image", slice_of(image, sizeof image));
    harness_add(&harness, "stream", SLICE(""));
    if (harness_run(&harness, collect_ext4, NULL, NAMES(CHECK_SNAPSHOT)))
        check_stream(harness_pack(&harness, "stream"), &harness.request.limits);
    if (opened)
        ext2fs_free(opened);
    return 0;
}
