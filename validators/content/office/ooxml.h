/* ooxml.h: XLSX, DOCX and PPTX, strict and transitional, with or without macros.
 *
 * A part's role comes from the relationships that point at it, as it does in Office. Its name
 * proves nothing. */
#pragma once

#include "validators/content/office/package.h"

struct part {
    enum role role;
    bool is_read;
    const char *title; /* a sheet's name, or NULL */
};

struct ooxml {
    const struct subject *subject;
    struct zip zip;
    struct part *parts; /* one for each entry of the zip */
    const struct zip_entry *main;
    json_t *main_targets; /* {relationship id: position of the part} */
    struct arena arena;
};

static inline struct part *part_of(const struct ooxml *document, const struct zip_entry *entry)
{
    return &document->parts[entry - document->zip.entries];
}

/* Reads every .rels part: finds the main part, gives roles, and reports what they show. */
MUST_USE bool ooxml_read_relationships(struct ooxml *document, struct error *err);

/* Reports the features and the text of one XML part. */
MUST_USE bool ooxml_read_markup(struct ooxml *document, const struct zip_entry *entry,
                                struct error *err);
