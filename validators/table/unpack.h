/* unpack.h: the one file within an untrusted gzip, xz, zstd or zip. */
#pragma once

#include "common/base/buffer.h"
#include "common/base/limits.h"

struct unpacked {
    struct buffer bytes;
    char notice[256]; /* empty if the file was not packed */
    bool is_named;    /* `wanted` chose it among several */
    json_t *choices;  /* that would settle a refusal */
};

void unpacked_free(struct unpacked *unpacked);

bool unpack_is_needed(struct slice head);

/* Does nothing to a zip that is a document, such as a workbook. `wanted` may be NULL. `*out` must
 * start zeroed. A file is refused as export.h says. */
MUST_USE bool unpack(struct slice file, const char *wanted, const struct limits *limits,
                     struct unpacked *out, struct error *err);
