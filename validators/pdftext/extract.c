#include "validators/pdftext/extract.h"

#include <poppler.h>
#include <stdio.h>

#include "common/wire/pack.h"

#define AUTO_OBJECT AUTO(release_object)

static void release_object(void *address)
{
    g_clear_object((GObject **)address);
}

bool pdftext_prepare(void **state, struct error *err)
{
    (void)state, (void)err;
    g_type_ensure(POPPLER_TYPE_DOCUMENT);
    g_type_ensure(POPPLER_TYPE_PAGE);
    return true;
}

/* False if a page cannot be read. */
static bool write_pages(PopplerDocument *document, struct writer *out, int *blank_pages)
{
    for (int i = 0, count = poppler_document_get_n_pages(document); i < count; i++) {
        AUTO_OBJECT PopplerPage *page = poppler_document_get_page(document, i);
        g_autofree char *text = page ? poppler_page_get_text(page) : NULL;

        if (!page)
            return false;
        *blank_pages += slice_trim(slice_text(text)).len == 0;
        writer_add(out, slice_text(text));
        writer_add_byte(out, '\n');
    }
    return true;
}

static void extract_file(const struct pack_entry *file, struct writer *out, struct reply *reply)
{
    g_autoptr(GBytes) bytes = g_bytes_new_static(file->bytes.ptr, file->bytes.len);
    g_autoptr(GError) problem = NULL;
    AUTO_OBJECT PopplerDocument *document = poppler_document_new_from_bytes(bytes, NULL, &problem);
    int blank_pages = 0;

    /* The content worker reports a password, and that nothing was checked. */
    if (g_error_matches(problem, POPPLER_ERROR, POPPLER_ERROR_ENCRYPTED))
        return;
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
}

static bool extract_pack(const struct request *request, const char *name, struct writer *out,
                         struct reply *reply, struct error *err)
{
    struct slice pack;
    struct pack_entry file;

    if (!request_pack(request, name, &pack, err))
        return false;
    while (pack_next(&pack, &file))
        if (slice_starts_with(file.bytes, SLICE("%PDF-")))
            extract_file(&file, out, reply);
    return true;
}

bool pdftext_extract(void *state, const struct request *request, struct reply *reply,
                     struct error *err)
{
    struct writer out;
    char version[64];
    int text;

    (void)state;
    if (!request_file(request, "pdf-text", &text, err))
        return false;
    writer_init(&out, text);
    if (!extract_pack(request, "snapshot", &out, reply, err) ||
        !extract_pack(request, "members", &out, reply, err) || !writer_flush(&out, err))
        return false;
    snprintf(version, sizeof version, "poppler %s", poppler_get_version());
    reply_check(reply, CHECK_PDF_TEXT, version);
    return true;
}
