/* format.h: the allowlist. A format is one reader and one row in format.c.
 *
 * A file's name picks the row. Its reader must then confirm the type by a full parse. */
#pragma once

#include "validators/content/subject.h"

typedef bool reader_fn(const struct subject *subject, struct error *err);

enum format_traits {
    FORMAT_TEXT = 1 << 0,
    FORMAT_ZIP = 1 << 1,     /* stored as a zip file */
    FORMAT_ARCHIVE = 1 << 2, /* its members are files of their own, which may show through */
};

struct format {
    const char *type;               /* one of file_type_names */
    const char *const *extensions;  /* in lower case */
    const char *const *media_types; /* starts of what libmagic may call it */
    unsigned traits;
    reader_fn *read;
};

/* Both give NULL if there is none. A name with no extension claims to be text. */
const struct format *format_of_name(struct slice path);
const struct format *format_of_type(const char *type);

reader_fn read_csv, read_json, read_json_lines, read_text;
reader_fn read_css, read_html, read_markdown, read_svg, read_xml;
reader_fn read_jpeg, read_pdf, read_png;
reader_fn read_odf, read_ooxml;
reader_fn read_tar, read_zip;
