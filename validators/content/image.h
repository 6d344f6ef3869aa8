/* image.h: what the readers of images share: telling an image's kind, and judging its metadata.
 *
 * No viewer shows metadata, and it can hold a whole table. A plotting library writes a few words. */
#pragma once

#include "validators/content/subject.h"

enum { IMAGE_METADATA_BYTES = 512 };

/* Reads an image inside a document by its bytes and not its name, as viewers do. */
MUST_USE bool image_read(struct subject *image, struct error *err);

/* Reports `hidden-content` if that is more than IMAGE_METADATA_BYTES. */
void image_judge_metadata(const struct subject *subject, uint64_t bytes);

/* The bytes of an ICC profile that count as metadata: all but a small profile's colour tables. */
size_t icc_metadata(struct slice profile);

/* Records the text of a JPEG's metadata and judges its size. The image need not be well-formed. */
void jpeg_read_metadata(const struct subject *subject, struct slice image);
