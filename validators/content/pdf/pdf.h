/* pdf.h: a PDF's objects, in the JSON form that qpdf writes.
 *
 * A name is "/Name", a string "u:text" or "b:HEX", and a reference "12 0 R". Every object of the
 * cross-reference table is there, those in object streams too, whether or not a page uses it. */
#pragma once

#include "validators/content/subject.h"

struct pdf {
    const struct subject *subject;
    /* {"obj:12 0 R": {"value": ...} or {"stream": {"dict": ...}}, "trailer": ...} */
    json_t *objects;
    json_t *attachments;    /* {"obj:12 0 R": the file's name} */
    json_t *image_metadata; /* {"obj:12 0 R": true} for the /Metadata of each image */
};

/* Follows a reference. A stream gives its dictionary. */
const json_t *pdf_resolve(const struct pdf *pdf, const json_t *value);
const json_t *pdf_get(const struct pdf *pdf, const json_t *dictionary, const char *key);

/* Reports the features and strings of every object, and fills the two lists of streams. */
MUST_USE bool pdf_read_objects(const struct pdf *pdf, struct error *err);
