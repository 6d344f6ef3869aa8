/* workbook_parts.h: what the readers of a workbook's parts share. */
#pragma once

#include "validators/lib/archive/zip.h"
#include "validators/lib/xml/reader.h"
#include "validators/table/book.h"
#include "validators/table/cell_format.h"

struct workbook {
    const struct limits *limits;
    struct zip zip;
    struct cell_formats *formats;
    struct shared_strings strings;
};

struct worksheet {
    const struct zip_entry *part;
    struct buffer merges; /* struct merge */
    bool has_merges_loaded;
};

MUST_USE bool workbook_parse(const struct workbook *workbook, const struct zip_entry *part,
                             const struct xml_handlers *handlers, void *context, struct error *err);

static inline bool element_is(const struct xml_element *element, const char *name)
{
    return slice_is(element->name.local, name);
}

static inline bool element_has_flag(const struct xml_element *element, const char *name)
{
    struct slice value = xml_attribute(element, name);

    return slice_is(value, "1") || slice_is(value, "true");
}

/* Appends a string, with each _xHHHH_ that stands for a character replaced. */
void workbook_unescape(struct slice text, struct buffer *out);

/* As a format's `read`. */
MUST_USE bool workbook_read(struct book *book, void *data, record_fn *each, void *context,
                            struct flaw *flaw, struct error *err);
