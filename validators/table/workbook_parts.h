/* workbook_parts.h: what the readers of a workbook's parts share. */
#pragma once

#include "validators/lib/archive/zip.h"
#include "validators/lib/xml/reader.h"
#include "validators/table/workbook.h"

/* What a cell's number format makes of its value. */
struct style {
    bool is_date;
    bool is_time;  /* of day, with no date */
    uint8_t zeros; /* the width of a format such as 00000 */
};

struct sheet {
    const char *name;
    const struct zip_entry *part;
};

struct workbook {
    const struct limits *limits;
    struct zip zip;
    struct buffer sheets;      /* struct sheet */
    struct buffer styles;      /* struct style */
    struct buffer strings;     /* the shared strings, end to end */
    struct buffer string_ends; /* size_t */
    bool from_1904;
    struct tally hidden_rows;
    struct arena arena;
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

MUST_USE bool workbook_load_styles(struct workbook *workbook, const struct zip_entry *part,
                                   struct error *err);

/* Appends a stored number as its style shows it. False if it is no number. */
MUST_USE bool workbook_show_number(const struct workbook *workbook, struct slice stored,
                                   uint64_t style, struct buffer *out);
