#include "flow/approvals/preview.h"

#include <sys/param.h>

#include "common/base/io.h"
#include "common/wire/preview.h"
#include "flow/approvals/held_file.h"

#define PREVIEW_TIME_MS MINUTE_MS
#define PNG_MAX_BYTES (32 * MIB)
enum { SHOWN_MAX_BYTES = 8 * PREVIEW_TEXT_BYTES }; /* with room for escapes */

static bool is_one_of(const char *type, const char *const *types)
{
    return names_find(types, type) >= 0;
}

const char *preview_kind(const char *type)
{
    if (is_one_of(type, NAMES("csv", "tsv", "xlsx", "xlsm")))
        return "table";
    return is_one_of(type, NAMES("png", "jpeg")) ? "image" : "text";
}

/* Markup is shown as its source, where nothing can hide. */
static bool is_written_text(const char *type)
{
    return is_one_of(type, NAMES("csv", "tsv", "json", "jsonl", "text", "markdown", "xml", "html",
                                 "css", "svg"));
}

/* A worker's own error may quote the file, and this one goes to the log. */
static bool ask(const struct inspector *inspector, struct order order, struct reply *reply,
                struct error *err)
{
    static const char *const preview_checks[] = {CHECK_PREVIEW, NULL};

    order.time_ms = MIN(PREVIEW_TIME_MS, inspector->limits.worker_time);
    if (!order.checks)
        order.checks = preview_checks;
    return call_worker(inspector, &order, reply, err) ||
           fail_as(err, ERROR_UNAVAILABLE, "the %s worker could not preview this file",
                   order.worker);
}

/* Packs of extracted text. */
struct sources {
    int text, pdf_text;
};

static void sources_close(struct sources *sources)
{
    close_fd(&sources->text);
    close_fd(&sources->pdf_text);
}

/* The same text that the search for sensitive data read. */
static bool extract(const struct inspector *inspector, const struct held_file *held_file,
                    struct sources *sources, struct error *err)
{
    AUTO_REPLY struct reply content = {0};
    AUTO_REPLY struct reply pdf = {0};
    AUTO_CLOSE int members = -1;

    if (!io_scratch_file(inspector->scratch, &members, err) ||
        !io_scratch_file(inspector->scratch, &sources->text, err) ||
        !io_scratch_file(inspector->scratch, &sources->pdf_text, err))
        return false;
    const struct policy *policy = &held_file->found.task.policy;
    struct order inspect = {"content",
                            "inspect",
                            NAMES(CHECK_TYPE, CHECK_CONTENT),
                            policy,
                            .reads = FILES({"snapshot", held_file->pack}),
                            .writes = FILES({"members", members}, {"text", sources->text})};
    struct order read_pdfs = {"pdftext",
                              "extract",
                              NAMES(CHECK_PDF_TEXT),
                              policy,
                              .reads = FILES({"snapshot", held_file->pack}, {"members", members}),
                              .writes = FILES({"pdf-text", sources->pdf_text})};

    return ask(inspector, inspect, &content, err) &&
           (!json_get_bool(content.data, "has_pdf") || ask(inspector, read_pdfs, &pdf, err));
}

static json_t *harmless_texts(const json_t *texts)
{
    json_t *out = json_array(), *text;
    size_t i;

    json_array_foreach (texts, i, text)
        if (json_array_append_new(
                out, json_visible(slice_text(json_string_value(text)), SHOWN_MAX_BYTES)) != 0)
            json_release(&out);
    return out;
}

static json_t *harmless_rows(const json_t *rows)
{
    json_t *out = json_array(), *row;
    size_t i;

    json_array_foreach (rows, i, row)
        if (json_array_append_new(out, harmless_texts(row)) != 0)
            json_release(&out);
    return out;
}

static json_t *rebuild(const json_t *data, int64_t offset)
{
    const json_t *rows = json_object_get(data, "rows"), *lines = json_object_get(data, "lines");
    int64_t total = json_get_int(data, "total");
    int64_t next = offset + (int64_t)json_array_size(rows ? rows : lines);

    return json_pack("{ss sI sI so so* so* so*}", "kind", rows ? "table" : "text", "offset",
                     (json_int_t)offset, "total", (json_int_t)total, "next_offset",
                     next > offset && next < total ? json_integer(next) : json_null(), "columns",
                     rows ? harmless_texts(json_object_get(data, "columns")) : NULL, "rows",
                     rows ? harmless_rows(rows) : NULL, "lines",
                     rows ? NULL : harmless_texts(lines));
}

static bool read_order(const struct preview_order *order, uint64_t *offset, struct error *err)
{
    if (order->offset && (!slice_to_u64(slice_text(order->offset), offset) || *offset > INT32_MAX))
        return fail_as(err, ERROR_INVALID, "\"offset\" must be a number of rows or lines, from 0");
    return !order->view || strcmp(order->view, "text") == 0 ||
           fail_as(err, ERROR_INVALID, "\"view\" must be text, or be left out");
}

static bool ask_rows(const struct inspector *inspector, const struct held_file *held_file,
                     json_t *args, struct reply *reply, struct error *err)
{
    bool is_csv = is_written_text(json_get_text(held_file->file, "type"));
    AUTO_CLOSE int spare = -1;

    return io_scratch_file(inspector->scratch, &spare, err) &&
           ask(inspector,
               (struct order){"preview", is_csv ? "table" : "workbook", .args = args,
                              .reads = FILES({"snapshot", held_file->pack}),
                              .writes = FILES({"spare", spare})},
               reply, err);
}

static bool ask_lines(const struct inspector *inspector, const struct held_file *held_file,
                      json_t *args, struct reply *reply, struct error *err)
{
    struct order order = {"preview", "text", .args = args,
                          .reads = FILES({"snapshot", held_file->pack})};
    AUTO(sources_close) struct sources sources = {-1, -1};

    if (is_written_text(json_get_text(held_file->file, "type")))
        return ask(inspector, order, reply, err);
    if (!extract(inspector, held_file, &sources, err))
        return false;
    order.operation = "extracted";
    order.reads = FILES({"text", sources.text}, {"pdf-text", sources.pdf_text});
    return ask(inspector, order, reply, err);
}

bool approval_preview(struct gateway *gateway, const struct principal *caller,
                      const struct preview_order *order, json_t **out, struct error *err)
{
    AUTO_HELD_FILE struct held_file held_file = {.pack = -1};
    AUTO_REPLY struct reply rows = {0};
    AUTO_REPLY struct reply lines = {0};
    uint64_t offset = 0;

    if (!read_order(order, &offset, err) ||
        !held_file_open(gateway, caller, order->job, order->file, &held_file, err))
        return false;
    const char *type = json_get_text(held_file.file, "type");
    AUTO_JSON json_t *args = json_pack("{sI}", "offset", (json_int_t)offset);

    if (!order->view && strcmp(preview_kind(type), "table") == 0 &&
        !ask_rows(&gateway->inspector, &held_file, args, &rows, err))
        return false;
    bool has_rows = json_object_get(rows.data, "rows");

    return (has_rows || ask_lines(&gateway->inspector, &held_file, args, &lines, err)) &&
           json_put(*out = rebuild(has_rows ? rows.data : lines.data, (int64_t)offset), "name",
                    json_string(order->file), err) &&
           json_put(*out, "extracted", json_boolean(!is_written_text(type)), err);
}

static bool draw(const struct inspector *inspector, const json_t *size, int pixels,
                 struct buffer *png, struct error *err)
{
    AUTO_JSON json_t *args = json_pack("{sI sI}", "width", (json_int_t)json_get_int(size, "width"),
                                       "height", (json_int_t)json_get_int(size, "height"));
    AUTO_REPLY struct reply reply = {0};
    AUTO_CLOSE int picture = -1;

    if (!io_scratch_file(inspector->scratch, &picture, err))
        return false;
    struct order order = {"render", "picture", .args = args, .reads = FILES({"pixels", pixels}),
                          .writes = FILES({"picture", picture})};

    *png = buffer_new(PNG_MAX_BYTES);
    return ask(inspector, order, &reply, err) &&
           (lseek(picture, 0, SEEK_SET) == 0 || fail_errno(err, "rewind a picture")) &&
           io_read_all(picture, png, err);
}

bool approval_image(struct gateway *gateway, const struct principal *caller, const char *job,
                    const char *file, struct buffer *png, struct error *err)
{
    AUTO_HELD_FILE struct held_file held_file = {.pack = -1};
    AUTO_REPLY struct reply reply = {0};
    AUTO_CLOSE int pixels = -1;

    if (!held_file_open(gateway, caller, job, file, &held_file, err) ||
        !io_scratch_file(gateway->inspector.scratch, &pixels, err))
        return false;
    if (strcmp(preview_kind(json_get_text(held_file.file, "type")), "image") != 0)
        return fail_as(err, ERROR_INVALID, "that file is not a PNG or JPEG image");
    struct order order = {"preview", "pixels", .reads = FILES({"snapshot", held_file.pack}),
                          .writes = FILES({"pixels", pixels})};

    return ask(&gateway->inspector, order, &reply, err) &&
           draw(&gateway->inspector, reply.data, pixels, png, err);
}
