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
    AUTO_TRIAL struct trial trial = trial_new(NULL);
    const json_t *row;
    size_t i;

    json_object_set_new(trial.request.args, "offset", json_integer((json_int_t)(bytes.len % 2)));
    trial_add_pack(&trial, "snapshot", SLICE("a"), bytes);
    trial_add_pack(&trial, "text", slice_head(bytes, 40), bytes);
    trial_add(&trial, "pdf-text", SLICE(""));
    trial_add(&trial, "spare", SLICE(""));
    HOLDS(trial_run(&trial, operation, NULL, NAMES(CHECK_PREVIEW)));
    const json_t *rows = json_object_get(trial.reply.data, "rows");
    const json_t *lines = json_object_get(trial.reply.data, "lines");

    HOLDS(lines || operation == preview_table || operation == preview_workbook);
    HOLDS(json_array_size(rows) <= PREVIEW_PAGE_ROWS &&
          json_array_size(lines) <= PREVIEW_PAGE_LINES);
    check_texts(lines);
    check_texts(json_object_get(trial.reply.data, "columns"));
    json_array_foreach (rows, i, row)
        check_texts(row);
}

/* Only an image that passed is ever previewed, and so its size is within the limits. */
static void show_image(struct slice name, struct slice bytes)
{
    static void *state;
    AUTO_TRIAL struct trial inspection = trial_new(NULL);
    AUTO_TRIAL struct trial trial = trial_new(NULL);
    struct error err;

    SUCCEEDS(content_prepare(&state, &err), err);
    inspection.request.limits.archive_bytes = 64 * KIB;
    trial_add_pack(&inspection, "snapshot", name, bytes);
    trial_add(&inspection, "members", SLICE(""));
    trial_add(&inspection, "text", SLICE(""));
    if (!trial_run(&inspection, content_inspect, state, NAMES(CHECK_TYPE, CHECK_CONTENT)))
        return;
    trial_add_pack(&trial, "snapshot", name, bytes);
    trial_add(&trial, "pixels", SLICE(""));
    HOLDS(trial_run(&trial, preview_pixels, NULL, NAMES(CHECK_PREVIEW)));
    int64_t width = json_get_int(trial.reply.data, "width");
    int64_t height = json_get_int(trial.reply.data, "height");

    HOLDS(width > 0 && width <= PICTURE_MAX_SIDE && height > 0 && height <= PICTURE_MAX_SIDE);
    HOLDS(trial_file(&trial, "pixels").len == (size_t)(width * height) * PICTURE_PIXEL_BYTES);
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
