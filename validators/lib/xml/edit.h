/* edit.h: an XML document with one change, for testing a policy. The document is a job's. */
#pragma once

#include "common/base/buffer.h"

enum edit { EDIT_SET, EDIT_DROP, EDIT_REPEAT, EDIT_ADD };

/* Appends `bytes`, which must have passed xml_read, with one change to the element or attribute at
 * a path such as /a/b[2]/@c. Appends nothing if there is none. */
MUST_USE bool xml_edit(struct slice bytes, struct slice path, enum edit edit, const char *value,
                       struct buffer *out, struct error *err);
