/* header.h: finding the header of an export by the policy's column names. That also settles the
 * delimiter or the sheet, and which rows are only a title. */
#pragma once

#include "validators/table/export.h"

enum { HEADER_MAX_LINE = 1000 };

struct header {
    size_t view;
    struct record record; /* a copy */
    size_t *positions;    /* of each field in it */
    struct flaw flaw;     /* why there is none, where the file broke off first */
    struct arena arena;
};

#define AUTO_HEADER AUTO(header_free)
void header_free(struct header *header);

/* Succeeds with a header or a flaw, and refuses as export.h says if it has neither or the choice
 * is unclear. `*out` must start zeroed. */
MUST_USE bool header_find(struct export *export, const struct schema *schema, struct header *out,
                          struct error *err);

/* Gives notice of the columns that were found under another name. */
void header_explain(const struct header *header, const struct schema *schema,
                    const struct findings *findings);
