/* forge.h: right checksums and offsets around mutated content, which would otherwise be refused
 * before the parser under test saw it. */
#pragma once

#include "common/base/buffer.h"

#define FORGE_PART SLICE("\n=== ")

/* A stored zip, from parts that each start with FORGE_PART, a name and a line break. */
void forge_zip(struct slice parts, struct buffer *out);

/* A copy with the checksums of PNG chunks and tar headers put right. A PDF with no
 * cross-reference table gets one. */
void forge_mend(struct slice bytes, struct buffer *out);
