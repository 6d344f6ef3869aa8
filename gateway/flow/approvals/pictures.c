#include "flow/approvals/pictures.h"

#include <stdio.h>
#include <sys/param.h>

#include "common/base/io.h"
#include "common/wire/preview.h"

#define PNG_MAX_BYTES (32 * MIB)

static const struct painter {
    const char *kind, *worker;
    const char *const *types;
} painters[] = {
    {PICTURE_RASTER, "preview", NAMES("png", "jpeg")},
    {PICTURE_SVG, "svg", NAMES("svg")},
    {PICTURE_PDF, "pdftext", NAMES("pdf")},
};

static int64_t count_pages(const struct viewing *viewing, const json_t *picture)
{
    char member[24];

    if (!json_text_is(json_object_get(picture, "kind"), PICTURE_PDF))
        return 1;
    snprintf(member, sizeof member, "%jd", (intmax_t)json_get_int(picture, "member"));
    return MIN(json_get_int(json_object_get(viewing->pdfs.data, "pages"), member), INT32_MAX);
}

bool pictures_list(struct viewing *viewing, json_t **out, struct error *err)
{
    json_t *picture;
    size_t i;

    if (!(*out = json_array()))
        return fail_memory(err);
    if (viewing_is(viewing, NAMES("csv", "tsv", "json", "jsonl", "text")))
        return true;
    if (!viewing_extract(viewing, err))
        return false;
    json_array_foreach (json_object_get(viewing->content.data, "pictures"), i, picture) {
        json_t *entry = json_pack("{so sI sI}", "name",
                                  json_visible(slice_text(json_get_text(picture, "name")), KIB),
                                  "member", (json_int_t)json_get_int(picture, "member"), "pages",
                                  (json_int_t)MAX(count_pages(viewing, picture), 1));

        if (!json_push(*out, entry, err))
            return false;
    }
    return true;
}

static const char *kind_of_member(const struct viewing *viewing, int64_t member)
{
    json_t *picture;
    size_t i;

    json_array_foreach (json_object_get(viewing->content.data, "pictures"), i, picture)
        if (json_get_int(picture, "member") == member)
            return json_get_text(picture, "kind");
    return NULL;
}

/* A file that is itself a picture need not be unpacked first. */
static bool find_painter(struct viewing *viewing, int64_t member, const struct painter **out,
                         struct error *err)
{
    for (*out = painters; !member && *out < painters + COUNT(painters); ++*out)
        if (viewing_is(viewing, (*out)->types))
            return true;
    if (!viewing_unpack(viewing, err))
        return false;
    for (*out = painters; *out < painters + COUNT(painters); ++*out)
        if (slice_is(slice_text(kind_of_member(viewing, member)), (*out)->kind))
            return true;
    if (member)
        return fail_as(err, ERROR_NOT_FOUND,
                       "the file has no such picture. Its preview lists each `member`");
    return fail_as(err, ERROR_INVALID,
                   "that file is not a PNG, JPEG, SVG or PDF. For a picture inside it, give a "
                   "`member` that its preview lists");
}

static bool read_number(const char *name, const char *text, int64_t least, int64_t *out,
                        struct error *err)
{
    uint64_t number = (uint64_t)least;

    if (text && (!slice_to_u64(slice_text(text), &number) || number > INT32_MAX ||
                 number < (uint64_t)least))
        return fail_as(err, ERROR_INVALID, "\"%s\" must be a number, from %d", name, (int)least);
    *out = (int64_t)number;
    return true;
}

static bool encode(const struct viewing *viewing, const json_t *size, int pixels,
                   struct buffer *png, struct error *err)
{
    AUTO_JSON json_t *args = json_pack("{sI sI}", "width", (json_int_t)json_get_int(size, "width"),
                                       "height", (json_int_t)json_get_int(size, "height"));
    AUTO_REPLY struct reply reply = {0};
    AUTO_CLOSE int picture = -1;

    if (!io_scratch_file(viewing->inspector->scratch, &picture, err))
        return false;
    struct order order = {"render", "picture", .args = args, .reads = FILES({"pixels", pixels}),
                          .writes = FILES({"picture", picture})};

    *png = buffer_new(PNG_MAX_BYTES);
    return viewing_ask(viewing, order, &reply, err) &&
           (lseek(picture, 0, SEEK_SET) == 0 || fail_errno(err, "rewind a picture")) &&
           io_read_all(picture, png, err);
}

static bool draw(struct viewing *viewing, int64_t member, int64_t page, struct buffer *png,
                 struct error *err)
{
    AUTO_JSON json_t *args =
        json_pack("{sI sI}", "member", (json_int_t)member, "page", (json_int_t)page);
    AUTO_REPLY struct reply reply = {0};
    AUTO_CLOSE int pixels = -1;
    const struct painter *painter;

    if (!find_painter(viewing, member, &painter, err) ||
        !io_scratch_file(viewing->inspector->scratch, &pixels, err))
        return false;
    struct order order = {painter->worker, "pixels", .args = args,
                          .reads = member ? FILES({"members", viewing->members})
                                          : FILES({"snapshot", viewing->held.pack}),
                          .writes = FILES({"pixels", pixels})};

    if (!viewing_ask(viewing, order, &reply, err))
        return false;
    int64_t pages = MAX(json_get_int(reply.data, "pages"), 1);

    if (page > pages)
        return fail_as(err, ERROR_NOT_FOUND, "there is no such page: the last is %jd",
                       (intmax_t)pages);
    return encode(viewing, reply.data, pixels, png, err);
}

bool approval_picture(struct gateway *gateway, const struct principal *caller,
                      const struct picture_order *order, struct buffer *png, struct error *err)
{
    AUTO_VIEWING struct viewing viewing = VIEWING_INIT;
    int64_t member, page;

    return read_number("member", order->member, 0, &member, err) &&
           read_number("page", order->page, 1, &page, err) &&
           viewing_open(gateway, caller, order->job, order->file, &viewing, err) &&
           draw(&viewing, member, page, png, err);
}
