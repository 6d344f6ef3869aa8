/* What the collect worker parses: an archive of a job's files, or a store's listing. An archive
 * that is not refused gives a whole pack. */
#include "common/base/names.h"
#include "tests/fuzz/support/forge.h"
#include "tests/fuzz/support/operation.h"
#include "validators/collect/archive.h"
#include "validators/collect/listing.h"
#include "validators/lib/archive/tar.h"
#include "validators/lib/xml/reader.h"

static void list(struct slice page)
{
    AUTO_HARNESS struct harness harness = harness_new(NULL);
    const json_t *object;
    struct error err;
    size_t i;

    xml_prepare();
    harness_add(&harness, "listing", page);
    if (!read_listing(NULL, &harness.request, &harness.reply, &err))
        return;
    json_array_foreach (json_object_get(harness.reply.data, "objects"), i, object)
        HOLDS(json_get_text(object, "key") && json_get_int(object, "size") >= 0);
}

static void collect(struct slice bytes)
{
    AUTO_BUFFER struct buffer archive = buffer_new(16 * MIB);
    AUTO_HARNESS struct harness harness = harness_new(NULL);
    struct error err;

    SUCCEEDS(tar_prepare(&err), err);
    (slice_starts_with(bytes, FORGE_PART) ? forge_zip : forge_mend)(bytes, &archive);
    harness_add(&harness, "archive", buffer_slice(&archive));
    harness_add(&harness, "stream", SLICE(""));
    if (harness_run(&harness, collect_archive, NULL, NAMES(CHECK_SNAPSHOT)))
        HOLDS(harness_pack(&harness, "stream").len < 2 * harness.request.limits.snapshot_bytes);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct slice input = slice_of(data, size);

    (slice_starts_with(input, SLICE("<")) ? list : collect)(input);
    return 0;
}
