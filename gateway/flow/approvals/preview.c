#include "flow/approvals/preview.h"

#include "common/base/io.h"
#include "common/wire/preview.h"
#include "flow/approvals/pictures.h"

enum { SHOWN_MAX_BYTES = 8 * PREVIEW_TEXT_BYTES }; /* with room for escapes */

/* Markup is shown as its source, where nothing can hide. */
static bool is_written_text(const char *type)
{
    return names_find(NAMES("csv", "tsv", "json", "jsonl", "text", "markdown", "xml", "html", "css",
                            "svg"),
                      type) >= 0;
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

static bool ask_rows(const struct viewing *viewing, json_t *args, struct reply *reply,
                     struct error *err)
{
    AUTO_CLOSE int spare = -1;

    return io_scratch_file(viewing->inspector->scratch, &spare, err) &&
           viewing_ask(
               viewing,
               (struct order){"preview", is_written_text(viewing->type) ? "table" : "workbook",
                              .args = args, .reads = FILES({"snapshot", viewing->held.pack}),
                              .writes = FILES({"spare", spare})},
               reply, err);
}

/* Of a document, the same text that the search for sensitive data read. */
static bool ask_lines(struct viewing *viewing, json_t *args, struct reply *reply, struct error *err)
{
    struct order order = {"preview", "text", .args = args,
                          .reads = FILES({"snapshot", viewing->held.pack})};

    if (is_written_text(viewing->type))
        return viewing_ask(viewing, order, reply, err);
    if (!viewing_extract(viewing, err))
        return false;
    order.operation = "extracted";
    order.reads = FILES({"text", viewing->text}, {"pdf-text", viewing->pdf_text});
    return viewing_ask(viewing, order, reply, err);
}

static bool add_pictures(struct viewing *viewing, json_t *preview, struct error *err)
{
    AUTO_JSON json_t *pictures = NULL;

    return pictures_list(viewing, &pictures, err) &&
           json_put(preview, "pictures", TAKE(pictures), err);
}

bool approval_preview(struct gateway *gateway, const struct principal *caller,
                      const struct preview_order *order, json_t **out, struct error *err)
{
    AUTO_VIEWING struct viewing viewing = VIEWING_INIT;
    AUTO_REPLY struct reply rows = {0};
    AUTO_REPLY struct reply lines = {0};
    uint64_t offset = 0;

    if (!read_order(order, &offset, err) ||
        !viewing_open(gateway, caller, order->job, order->file, &viewing, err))
        return false;
    AUTO_JSON json_t *args = json_pack("{sI}", "offset", (json_int_t)offset);

    if (!order->view && strcmp(preview_kind(viewing.type), "table") == 0 &&
        !ask_rows(&viewing, args, &rows, err))
        return false;
    bool has_rows = json_object_get(rows.data, "rows");

    if (!has_rows && !ask_lines(&viewing, args, &lines, err))
        return false;
    *out = rebuild(has_rows ? rows.data : lines.data, (int64_t)offset);
    return json_put(*out, "name", json_string(order->file), err) &&
           json_put(*out, "extracted", json_boolean(!is_written_text(viewing.type)), err) &&
           (offset || add_pictures(&viewing, *out, err));
}
