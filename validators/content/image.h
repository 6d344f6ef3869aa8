/* image.h: images inside other files. */
#pragma once

#include "validators/content/subject.h"

/* Reads one by its bytes and not its name, as viewers do. */
MUST_USE bool image_read(struct subject *image, struct error *err);

/* Records the text of a JPEG's metadata and judges its size. The image need not be well-formed. */
void jpeg_read_metadata(const struct subject *subject, struct slice image);
