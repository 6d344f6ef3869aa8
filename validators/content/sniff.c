#include "validators/content/sniff.h"

#include <magic.h>

#include "common/base/charset.h"
#include "common/base/utf8.h"
#include "validators/content/words.h"
#include "validators/lib/archive/zip.h"

/* libmagic's patterns for text cost more than all else, and its answers come from the start. */
enum { TEXT_HEAD_BYTES = KIB, BINARY_HEAD_BYTES = 64 * KIB, PDF_HEADER_REACH = KIB };

struct sniffer {
    magic_t magic;
};

#define EXECUTABLE "an executable"
#define PICKLE "a Python pickle, which runs code when it is loaded. Write CSV or JSON"

static const struct signature {
    const char *start;
    bool is_binary; /* the start alone could open an ordinary text */
    const char *what;
} signatures[] = {
    {"\177ELF", false, EXECUTABLE},
    {"MZ", true, EXECUTABLE},
    {"\xcf\xfa\xed\xfe", true, EXECUTABLE},
    {"\xce\xfa\xed\xfe", true, EXECUTABLE},
    {"\xca\xfe\xba\xbe", true, EXECUTABLE},
    {"#!/", false, EXECUTABLE " script"},
    {"#! /", false, EXECUTABLE " script"},
    {"\x80\x02", false, PICKLE},
    {"\x80\x03", false, PICKLE},
    {"\x80\x04", false, PICKLE},
    {"\x80\x05", false, PICKLE},
    {"(dp0\n", false, PICKLE},
    {"(lp0\n", false, PICKLE},
    {"ccopy_reg\n", false, PICKLE},
    {"c__builtin__\n", false, PICKLE},
    {"cposix\n", false, PICKLE},
    {"cos\nsystem\n", false, PICKLE},
    {"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", false,
     "a legacy OLE file (.xls, .doc, .ppt). Save it as .xlsx, .docx or .pptx"},
    {"ID;P;", false, "a SYLK sheet, which can hold macros"},
    {"ID;P\n", false, "a SYLK sheet, which can hold macros"},
    {"ID;P\r", false, "a SYLK sheet, which can hold macros"},
    {"ID;PWXL", false, "a SYLK sheet, which can hold macros"},
};

/* The only things that libmagic can tell us about text. Its other answers are guesses from a few
 * letters: a table that starts with "BM" or "P1" is no image. Each needs its own first bytes. */
static const struct text_type {
    const char *media_type, *start;
} text_types[] = {
    {"text/html", "<"},          {"text/xml", "<"},
    {"image/svg", "<"},          {"application/xhtml", "<"},
    {"text/x-php", "<"},         {"application/pdf", "%PDF"},
    {"text/rtf", "{\\rt"},       {"application/postscript", "%!"},
    {"message/rfc822", "MIME-"}, {"text/x-msdos-batch", "@echo"},
};

bool sniffer_open(struct sniffer **out, struct error *err)
{
    AUTO_FREE struct sniffer *sniffer = calloc(1, sizeof *sniffer);

    if (!sniffer)
        return fail_memory(err);
    sniffer->magic = magic_open(MAGIC_MIME_TYPE | MAGIC_NO_CHECK_COMPRESS | MAGIC_NO_CHECK_ELF |
                                MAGIC_NO_CHECK_CDF | MAGIC_NO_CHECK_CSV | MAGIC_NO_CHECK_JSON);
    unsetenv("MAGIC");
    if (!sniffer->magic || magic_load(sniffer->magic, NULL) != 0)
        return fail(err, "cannot load libmagic's database. Install libmagic-mgc");
    *out = TAKE(sniffer);
    return true;
}

int sniffer_version(void)
{
    return magic_version();
}

/* Other control characters are for the reader to judge, wherever they stand. */
static bool looks_like_text(struct slice bytes)
{
    return charset_of_mark(&bytes) ||
           slice_find(slice_head(bytes, TEXT_HEAD_BYTES), SLICE("\0")) == SLICE_NOWHERE;
}

/* Borrowed until the next call. */
static const char *media_type_of(struct sniffer *sniffer, struct slice bytes)
{
    struct slice head =
        slice_head(bytes, looks_like_text(bytes) ? TEXT_HEAD_BYTES : BINARY_HEAD_BYTES);
    const char *type = magic_buffer(sniffer->magic, head.ptr, head.len);

    return type ? type : "application/octet-stream";
}

const char *sniff_forbidden(struct slice bytes)
{
    for (const struct signature *s = signatures; s < signatures + COUNT(signatures); s++)
        if (slice_starts_with(bytes, slice_text(s->start)) &&
            !(s->is_binary && looks_like_text(bytes)))
            return s->what;
    return NULL;
}

/* NULL where libmagic has nothing to add. It is asked only if the first bytes leave a doubt. */
static const char *type_of_text(struct sniffer *sniffer, struct slice bytes)
{
    const char *type = NULL;

    slice_strip_prefix(&bytes, SLICE("\xef\xbb\xbf"));
    bytes = slice_trim(slice_head(bytes, TEXT_HEAD_BYTES));
    for (const struct text_type *t = text_types; t < text_types + COUNT(text_types); t++) {
        if (!starts_with(bytes, t->start))
            continue;
        type = type ? type : media_type_of(sniffer, bytes);
        if (starts_with(slice_text(type), t->media_type))
            return type;
    }
    return NULL;
}

/* A tar file starts with a member's name, and an Office file with a password is an OLE file. */
static bool may_look_forbidden(const struct format *format, struct slice bytes)
{
    return format && ((format->read == read_tar &&
                       slice_starts_with(slice_skip(bytes, 257), SLICE("ustar"))) ||
                      (format->read == read_ooxml && slice_starts_with(bytes, OLE_MAGIC)));
}

bool sniff_conflict(struct sniffer *sniffer, const struct format *format, struct slice bytes,
                    struct error *err)
{
    const char *forbidden = sniff_forbidden(bytes);

    if (forbidden)
        return may_look_forbidden(format, bytes) || refuse(err, "it is %s", forbidden);
    if (!format)
        return refuse(err, "its name is of no known type (the content looks like %s). Use: %s",
                      media_type_of(sniffer, bytes), names_join(file_type_names).text);
    const char *type = format->traits & FORMAT_TEXT && looks_like_text(bytes)
                           ? type_of_text(sniffer, bytes)
                           : media_type_of(sniffer, bytes);

    if (!type || strcmp(type, "application/octet-stream") == 0 ||
        starts_with_any(slice_text(type), format->media_types))
        return true;
    return refuse(err, "its name says %s, but its content is %s. Name it for what it is",
                  format->type, type);
}

static bool pdf_is_within(struct slice bytes)
{
    return slice_find(slice_head(bytes, PDF_HEADER_REACH + 4), SLICE("%PDF-")) != SLICE_NOWHERE &&
           slice_find(bytes, SLICE("/Root")) != SLICE_NOWHERE;
}

bool sniff_polyglot(const struct format *format, struct slice bytes, struct error *err)
{
    const char *other = NULL;

    if (format->traits & FORMAT_ARCHIVE)
        return true;
    if (!(format->traits & FORMAT_ZIP) && zip_is_within(bytes))
        other = "zip";
    else if (format->read != read_pdf && pdf_is_within(bytes))
        other = "pdf";
    return !other || refuse(err, "it is valid as two types, %s and %s", format->type, other);
}

struct slice sniff_table_head(struct slice bytes)
{
    struct slice head = slice_head(bytes, TEXT_HEAD_BYTES), line;

    slice_split(&head, '\n', &line);
    return looks_like_text(bytes) || (looks_like_text(line) && utf8_valid(line)) ? line : bytes;
}
