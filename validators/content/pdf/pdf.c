/* PDF, read by qpdf with its repairs off: a file that needs them looks different in each viewer.
 * The text of the pages comes from the pdftext worker. */
#include "validators/content/pdf/pdf.h"

#include <qpdf/qpdf-c.h>
#include <stdio.h>

#include "common/wire/preview.h"
#include "validators/content/format.h"
#include "validators/content/image.h"
#include "validators/content/metadata.h"
#include "validators/content/words.h"
#include "validators/lib/archive/zip.h"

/* Slips of common writers that change no object. */
#define HARMLESS_WARNINGS                                                                          \
    NAMES("reported number of objects", "object has offset 0", "xref entry for the xref stream")

enum { TREE_GROWTH = 16 }; /* jansson's tree, against the text that it came from */

struct file {
    qpdf_data qpdf;
    struct pdf pdf;
};

static void file_free(struct file *file)
{
    if (file->qpdf) {
        qpdf_get_error(file->qpdf); /* or qpdf prints it */
        qpdf_cleanup(&file->qpdf);
    }
    json_decref(file->pdf.objects);
    json_decref(file->pdf.attachments);
    json_decref(file->pdf.image_metadata);
}

static bool check_ends(const struct subject *subject, struct error *err)
{
    struct slice body = subject->bytes;

    while (body.len && (body.ptr[body.len - 1] == 0 || is_one_of(body.ptr[body.len - 1], SPACES)))
        body.len--;
    if (!slice_starts_with(body, SLICE("%PDF-")))
        return refuse(err, "it does not start with %%PDF-");
    if (!slice_strip_suffix(&body, SLICE("%%EOF")))
        return refuse(err, "it does not end with %%%%EOF: it is cut short, or has bytes after it");
    /* What follows a whole file can end in a marker of its own. */
    body = slice_trim(body);
    while (body.len && is_one_of(body.ptr[body.len - 1], DIGITS SPACES))
        body.len--;
    if (!slice_strip_suffix(&body, SLICE("startxref")))
        return refuse(err, "it has stray bytes before its last %%%%EOF");
    return true;
}

/* qpdf unpacks object streams into memory as it opens the file, so bombs are sought before that. */
static bool measure_streams(const struct subject *subject, struct error *err)
{
    struct allowance *allowance = &subject->survey->allowance;
    struct slice rest = subject->bytes;

    for (size_t at; (at = slice_find(rest, SLICE("stream"))) != SLICE_NOWHERE;) {
        rest = slice_skip(rest, at + strlen("stream"));
        rest = slice_skip(rest, leading(rest, " \r\n").len);
        bool is_deflate =
            rest.len > 1 && (rest.ptr[0] & 0x8f) == 8 && (rest.ptr[0] << 8 | rest.ptr[1]) % 31 == 0;

        if (is_deflate &&
            !allowance_spend(allowance, 0,
                             zlib_measure(&rest, allowance->max_bytes - allowance->bytes), err))
            return false;
    }
    return true;
}

static bool refuse_for(qpdf_data qpdf, qpdf_error problem, struct error *err)
{
    struct slice detail = slice_text(qpdf_get_error_message_detail(qpdf, problem));

    if (contains(detail, "bad_alloc"))
        return fail_as(err, ERROR_TOO_LARGE, "it unpacks to more than the limit workerMemory");
    return refuse(err, "it is not a well-formed PDF: %.*s", EXCERPT(detail));
}

static bool check_problems(qpdf_data qpdf, struct error *err)
{
    if (qpdf_has_error(qpdf))
        return refuse_for(qpdf, qpdf_get_error(qpdf), err);
    while (qpdf_more_warnings(qpdf)) {
        qpdf_error warning = qpdf_next_warning(qpdf);

        if (!starts_with_any(slice_text(qpdf_get_error_message_detail(qpdf, warning)),
                             HARMLESS_WARNINGS))
            return refuse_for(qpdf, warning, err);
    }
    return true;
}

static int collect(const char *bytes, size_t len, void *buffer)
{
    buffer_add(buffer, slice_of(bytes, len));
    return ((struct buffer *)buffer)->failed;
}

static bool load_objects(struct file *file, struct error *err)
{
    uint64_t memory = file->pdf.subject->survey->limits->worker_memory;
    AUTO_BUFFER struct buffer text = buffer_new(memory / TREE_GROWTH);

    qpdf_write_json(file->qpdf, 2, collect, &text, qpdf_dl_none, qpdf_sj_none, "", NULL);
    if (text.failed)
        return fail_as(err, ERROR_TOO_LARGE, "it has too many objects for the limit workerMemory");
    if (!check_problems(file->qpdf, err))
        return false;
    AUTO_JSON json_t *tree = json_loadb((const char *)text.ptr, text.len,
                                        JSON_ALLOW_NUL | JSON_DECODE_INT_AS_REAL, NULL);

    file->pdf.objects = json_incref(json_array_get(json_object_get(tree, "qpdf"), 1));
    if (!file->pdf.objects)
        return refuse(err, "it is not a well-formed PDF: it has a malformed name or number");
    const json_t *trailer = json_object_get(json_object_get(file->pdf.objects, "trailer"), "value");

    return pdf_get(&file->pdf, pdf_get(&file->pdf, trailer, "/Root"), "/Pages") ||
           refuse(err, "it is not a well-formed PDF: it has no pages");
}

static bool read_inner(const struct subject *subject, const char *name, struct slice bytes,
                       bool is_version, struct error *err)
{
    AUTO_INNER struct inner inner = {0};

    if (!allowance_spend(&subject->survey->allowance, 1, is_version ? bytes.len : 0, err) ||
        !inner_unpack(subject, slice_text(name), extract_bytes, &bytes, &inner, err))
        return false;
    inner.subject.is_embedded = true;
    inner.subject.is_reread = is_version;
    return subject_inspect(&inner.subject, err);
}

/* An update is appended to a file, so what it replaced is still there for anyone who cuts it off.
 * The first end of a linearized file is no version's, and an update with no object changed nothing.
 */
static bool read_earlier_versions(const struct subject *subject, struct error *err)
{
    bool skips = contains(slice_head(subject->bytes, KIB), "/Linearized");
    struct slice rest = subject->bytes;
    unsigned number = 0;

    for (size_t at; (at = slice_find(rest, SLICE("startxref"))) != SLICE_NOWHERE; skips = false) {
        char name[48];

        rest = slice_skip(rest, at + strlen("startxref"));
        rest = slice_skip(rest, leading(rest, DIGITS SPACES).len);
        if (!slice_strip_prefix(&rest, SLICE("%%EOF")) || skips)
            continue;
        if (slice_find(rest, SLICE("endobj")) == SLICE_NOWHERE)
            break;
        snprintf(name, sizeof name, "earlier version %u.pdf", ++number);
        if (!read_inner(subject, name, slice_head(subject->bytes, subject->bytes.len - rest.len),
                        true, err))
            return false;
    }
    return true;
}

/* Whether measure_streams has seen all that the stream unpacks to. */
static bool is_measured(const struct file *file, const json_t *dictionary)
{
    const json_t *filter = pdf_get(&file->pdf, dictionary, "/Filter");

    if (json_array_size(filter) == 1)
        filter = pdf_resolve(&file->pdf, json_array_get(filter, 0));
    return !filter || (json_text_is(filter, "/FlateDecode") && !qpdf_is_encrypted(file->qpdf));
}

/* qpdf undoes all of a stream's filters or none, and a JPEG may lie under ASCII85 or deflate. */
static void uncover_jpeg(const struct file *file, qpdf_oh stream)
{
    qpdf_data qpdf = file->qpdf;
    qpdf_oh dictionary = qpdf_oh_get_dict(qpdf, stream);
    qpdf_oh filters = qpdf_oh_get_key(qpdf, dictionary, "/Filter");
    int last = qpdf_oh_is_array(qpdf, filters) ? qpdf_oh_get_array_n_items(qpdf, filters) - 1 : 0;

    if (last > 0 && qpdf_oh_is_name_and_equals(qpdf, qpdf_oh_get_array_item(qpdf, filters, last),
                                               "/DCTDecode")) {
        qpdf_oh_erase_item(qpdf, filters, last);
        qpdf_oh_remove_key(qpdf, dictionary, "/DecodeParms");
    }
}

/* `key` is "obj:NUMBER GENERATION R". An image's own compression is left as it is. */
static bool decode_stream(const struct file *file, const char *key, unsigned char **data,
                          size_t *len, struct error *err)
{
    char *rest;
    long number = strtol(key + strlen("obj:"), &rest, 10);
    qpdf_oh stream = qpdf_get_object_by_id(file->qpdf, (int)number, (int)strtol(rest, NULL, 10));
    QPDF_BOOL is_decoded;

    uncover_jpeg(file, stream);
    qpdf_oh_get_stream_data(file->qpdf, stream, qpdf_dl_specialized, &is_decoded, data, len);
    qpdf_oh_release_all(file->qpdf);
    return check_problems(file->qpdf, err);
}

static bool read_stream(const struct file *file, const char *key, const json_t *dictionary,
                        struct error *err)
{
    const struct subject *subject = file->pdf.subject;
    const json_t *type = pdf_get(&file->pdf, dictionary, "/Type");
    const char *attachment = json_get_text(file->pdf.attachments, key);
    bool is_metadata = json_text_is(type, "/Metadata"),
         was_measured = is_measured(file, dictionary);
    bool is_images = json_object_get(file->pdf.image_metadata, key);
    AUTO_FREE unsigned char *data = NULL;
    size_t len = 0;

    if (!attachment && json_text_is(type, "/EmbeddedFile")) {
        subject_feature(subject, FEATURE_EMBEDDED_OBJECT, "object %.*s: an embedded file",
                        SLICE_ARGS(leading(after_last(slice_text(key), ':'), DIGITS)));
        attachment = "attachment";
    }
    if (was_measured && !attachment && !is_metadata && !is_images)
        return true;
    if (!decode_stream(file, key, &data, &len, err) ||
        !allowance_spend(&subject->survey->allowance, 0, was_measured ? 0 : len, err))
        return false;
    if (is_metadata || is_images)
        subject_strings(subject, slice_of(data, len));
    if (is_images)
        metadata_judge(subject, metadata_of_xmp(slice_of(data, len)));
    if (!attachment && slice_starts_with(slice_of(data, len), SLICE("\xff\xd8")))
        jpeg_read_metadata(subject, slice_of(data, len));
    return !attachment || read_inner(subject, attachment, slice_of(data, len), false, err);
}

static bool read_streams(const struct file *file, struct error *err)
{
    const char *key;
    json_t *object;

    json_object_foreach (file->pdf.objects, key, object) {
        const json_t *dictionary = json_object_get(json_object_get(object, "stream"), "dict");

        if (dictionary && !read_stream(file, key, dictionary, err))
            return false;
    }
    return true;
}

static bool open_file(struct file *file, bool *is_locked, struct error *err)
{
    struct slice bytes = file->pdf.subject->bytes;
    qpdf_data qpdf = file->qpdf = qpdf_init();

    qpdf_silence_errors(qpdf);
    qpdf_set_suppress_warnings(qpdf, QPDF_TRUE);
    qpdf_set_attempt_recovery(qpdf, QPDF_FALSE);
    if (!(qpdf_read_memory(qpdf, "file", (const char *)bytes.ptr, bytes.len, "") & QPDF_ERRORS))
        return true;
    qpdf_error problem = qpdf_get_error(qpdf);

    *is_locked = qpdf_get_error_code(qpdf, problem) == qpdf_e_password;
    return *is_locked || refuse_for(qpdf, problem, err);
}

bool read_pdf(const struct subject *subject, struct error *err)
{
    AUTO(file_free)
    struct file file = {
        .pdf = {subject, .attachments = json_object(), .image_metadata = json_object()}};
    bool is_locked = false;

    if (!check_ends(subject, err) || !measure_streams(subject, err) ||
        !open_file(&file, &is_locked, err))
        return false;
    if (is_locked) {
        subject_locked(subject);
        return true;
    }
    if (qpdf_is_encrypted(file.qpdf))
        subject_feature(subject, FEATURE_ENCRYPTED, "the whole file, with an empty password");
    if (!load_objects(&file, err) || !pdf_read_objects(&file.pdf, err) || !read_streams(&file, err))
        return false;
    subject->survey->has_pdf = true;
    subject_picture(subject, PICTURE_PDF);
    return subject->is_reread || read_earlier_versions(subject, err);
}
