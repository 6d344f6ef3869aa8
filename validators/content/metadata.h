/* metadata.h: how much is said in an image's metadata.
 *
 * No viewer shows it, and it can hold a whole table. Cameras and editors write a few words in
 * kilobytes of structure, so the structure of a small, well-formed block is not counted. Any other
 * block counts whole. */
#pragma once

#include "validators/content/subject.h"

enum { METADATA_MAX_BYTES = 512 };

/* Reports `hidden-content` if one image has more than METADATA_MAX_BYTES. */
void metadata_judge(const struct subject *subject, uint64_t bytes);

size_t metadata_of_icc(struct slice profile);
size_t metadata_of_exif(const struct subject *subject, struct slice tiff);
size_t metadata_of_xmp(struct slice xml);
