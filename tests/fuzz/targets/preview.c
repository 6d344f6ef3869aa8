/* What an approver is shown. The input is a file's bytes, or a workbook's parts as forge_zip takes
 * them. Every page is harmless text of a bounded size, and an image comes out as whole pixels. */
#include "common/base/names.h"
#include "common/base/utf8.h"
#include "tests/fuzz/support/forge.h"
#include "tests/fuzz/support/operation.h"
#include "validators/content/inspect.h"
#include "validators/lib/xml/reader.h"
#include "validators/preview/operations.h"

static void check_texts(const json_t *texts)
{
    const json_t *text;
    size_t i;

    json_array_foreach (texts, i, text) {
        struct slice rest = slice_of(json_string_value(text), json_string_length(text));

        HOLDS(json_is_string(text) && rest.len <= (size_t)8 * PREVIEW_TEXT_BYTES);
        HOLDS(utf8_is_plain_line(rest));
    }
}

static void show_page(operation_fn *operation, struct slice bytes)
{
    AUTO_HARNESS struct harness harness = harness_new(NULL);
    const json_t *row;
    size_t i;

    json_object_set_new(harness.request.args, "offset", json_integer((json_int_t)(bytes.len % 2)));
    harness_add_pack(&harness, "snapshot", SLICE("a"), bytes);
    harness_add_pack(&harness, "text", slice_head(bytes, 40), bytes);
    harness_add(&harness, "pdf-text", SLICE(""));
    harness_add(&harness, "spare", SLICE(""));
    HOLDS(harness_run(&harness, operation, NULL, NAMES(CHECK_PREVIEW)));
    const json_t *rows = json_object_get(harness.reply.data, "rows");
    const json_t *lines = json_object_get(harness.reply.data, "lines");

    HOLDS(lines || operation == preview_table || operation == preview_workbook);
    HOLDS(json_array_size(rows) <= PREVIEW_PAGE_ROWS &&
          json_array_size(lines) <= PREVIEW_PAGE_LINES);
    check_texts(lines);
    check_texts(json_object_get(harness.reply.data, "columns"));
    json_array_foreach (rows, i, row)
        check_texts(row);
}

/* Only an image that passed is ever previewed, and so its size is within the limits. */
static void show_image(struct slice name, struct slice bytes)
{
    static void *state;
    AUTO_HARNESS struct harness inspection = harness_new(NULL);
    AUTO_HARNESS struct harness harness = harness_new(NULL);
    struct error err;

    SUCCEEDS(content_prepare(&state, &err), err);
    inspection.request.limits.archive_bytes = 64 * KIB;
    harness_add_pack(&inspection, "snapshot", name, bytes);
    harness_add(&inspection, "members", SLICE(""));
    harness_add(&inspection, "text", SLICE(""));
    if (!harness_run(&inspection, content_inspect, state, NAMES(CHECK_TYPE, CHECK_CONTENT)))
        return;
    harness_add_pack(&harness, "snapshot", name, bytes);
    harness_add(&harness, "pixels", SLICE(""));
    HOLDS(harness_run(&harness, preview_pixels, NULL, NAMES(CHECK_PREVIEW)));
    int64_t width = json_get_int(harness.reply.data, "width");
    int64_t height = json_get_int(harness.reply.data, "height");

    HOLDS(width > 0 && width <= PICTURE_MAX_SIDE && height > 0 && height <= PICTURE_MAX_SIDE);
    HOLDS(harness_file(&harness, "pixels").len == (size_t)(width * height) * PICTURE_PIXEL_BYTES);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    AUTO_BUFFER struct buffer file = buffer_new(16 * MIB);
    struct slice input = slice_of(data, size);

    if (slice_starts_with(input, FORGE_PART)) {
        xml_prepare();
        forge_zip(input, &file);
        show_page(preview_workbook, buffer_slice(&file));
    } else if (slice_starts_with(input, SLICE("\x89PNG"))) {
        forge_mend(input, &file);
        show_image(SLICE("a.png"), buffer_slice(&file));
    } else if (slice_starts_with(input, SLICE("\xff\xd8"))) {
        show_image(SLICE("a.jpg"), input);
    } else {
        show_page(preview_text, input);
        show_page(preview_extracted, input);
        show_page(preview_table, input);
    }
    return 0;
}
