#include "validators/pdftext/extract.h"

#include <poppler.h>
#include <stdio.h>

#include "common/wire/pack.h"
#include "common/wire/preview.h"
#include "validators/lib/canvas/canvas.h"
#include "validators/pdftext/page_text.h"

#define AUTO_OBJECT AUTO(release_object)

static void release_object(void *address)
{
    g_clear_object((GObject **)address);
}

bool pdftext_prepare(void **state, struct error *err)
{
    (void)state;
    g_type_ensure(POPPLER_TYPE_DOCUMENT);
    g_type_ensure(POPPLER_TYPE_PAGE);
    return canvas_prepare(err);
}

/* False if a page cannot be read. */
static bool write_pages(PopplerDocument *document, struct writer *out, int *blank_pages)
{
    for (int i = 0, count = poppler_document_get_n_pages(document); i < count; i++) {
        AUTO_OBJECT PopplerPage *page = poppler_document_get_page(document, i);
        enum page_text text = page ? page_text_write(page, out) : PAGE_UNREADABLE;

        if (text == PAGE_UNREADABLE)
            return false;
        *blank_pages += text == PAGE_BLANK;
    }
    return true;
}

static PopplerDocument *open_document(struct slice file, GError **problem)
{
    g_autoptr(GBytes) bytes = g_bytes_new_static(file.ptr, file.len);

    return poppler_document_new_from_bytes(bytes, NULL, problem);
}

/* Gives the number of its pages. */
static int extract_file(const struct pack_entry *file, struct writer *out, struct reply *reply)
{
    g_autoptr(GError) problem = NULL;
    AUTO_OBJECT PopplerDocument *document = open_document(file->bytes, &problem);
    int blank_pages = 0;

    /* The content worker reports a password, and that nothing was checked. */
    if (g_error_matches(problem, POPPLER_ERROR, POPPLER_ERROR_ENCRYPTED))
        return 0;
    struct pack_mark mark = pack_begin(out, file->name);

    if (!document || !write_pages(document, out, &blank_pages))
        reply_finding(reply, &(struct finding){.rule = CHECK_PDF_TEXT, .file = file->name},
                      "its pages cannot be read, so its text cannot be checked. Write it again");
    else if (blank_pages)
        reply_notice(reply, file->name,
                     "%d of its pages have no text. Scans and drawn letters were not checked for "
                     "sensitive data",
                     blank_pages);
    pack_end(out, mark);
    return document ? poppler_document_get_n_pages(document) : 0;
}

/* `pages` is NULL, or gets each PDF's count under its place in the pack, which starts at `first`.
 */
static bool extract_pack(const struct request *request, const char *name, size_t first,
                         json_t *pages, struct writer *out, struct reply *reply, struct error *err)
{
    struct slice pack;
    struct pack_entry file;

    if (!request_pack(request, name, &pack, err))
        return false;
    for (size_t place = first; pack_next(&pack, &file); place++) {
        char key[24];

        if (!slice_starts_with(file.bytes, SLICE("%PDF-")))
            continue;
        int count = extract_file(&file, out, reply);

        snprintf(key, sizeof key, "%zu", place);
        if (pages && !json_put(pages, key, json_integer(count), err))
            return false;
    }
    return true;
}

bool pdftext_extract(void *state, const struct request *request, struct reply *reply,
                     struct error *err)
{
    AUTO_JSON json_t *pages = json_get_bool(request->args, "pictures") ? json_object() : NULL;
    struct writer out;
    char version[64];
    int text;

    (void)state;
    if (!request_file(request, "pdf-text", &text, err))
        return false;
    writer_init(&out, text);
    if (!extract_pack(request, "snapshot", 0, pages, &out, reply, err) ||
        !extract_pack(request, "members", 1, pages, &out, reply, err) || !writer_flush(&out, err))
        return false;
    snprintf(version, sizeof version, "poppler %s", poppler_get_version());
    reply_check(reply, CHECK_PDF_TEXT, version);
    if (pages)
        reply_data(reply, "pages", TAKE(pages));
    return true;
}

static bool draw_page(PopplerPage *page, const struct request *request, struct reply *reply,
                      struct error *err)
{
    AUTO_CANVAS cairo_t *canvas = NULL;
    double width, height;

    poppler_page_get_size(page, &width, &height);
    if (!canvas_open(width, height, &canvas, err))
        return false;
    poppler_page_render(page, canvas);
    cairo_set_operator(canvas, CAIRO_OPERATOR_DEST_OVER);
    cairo_set_source_rgb(canvas, 1, 1, 1);
    cairo_paint(canvas);
    return canvas_send(canvas, request, reply, err);
}

bool pdftext_draw(void *state, const struct request *request, struct reply *reply,
                  struct error *err)
{
    int64_t number = json_get_int(request->args, "page");
    struct slice file;

    (void)state;
    if (!picture_source(request, &file, err))
        return false;
    AUTO_OBJECT PopplerDocument *document = open_document(file, NULL);
    int count = document ? poppler_document_get_n_pages(document) : 0;

    reply_data(reply, "pages", json_integer(count));
    if (count && number > count) {
        reply_check(reply, CHECK_PREVIEW, "lazaret " LAZARET_VERSION);
        return true;
    }
    AUTO_OBJECT PopplerPage *page =
        count && number > 0 ? poppler_document_get_page(document, (int)number - 1) : NULL;

    return page ? draw_page(page, request, reply, err) : fail(err, "the page cannot be read");
}
