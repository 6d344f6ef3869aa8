/* header.h: finding the header of an export by the policy's column names, or by their places. That
 * also settles the delimiter or the sheets, and which rows are only a title. */
#pragma once

#include "validators/table/export.h"

enum { HEADER_MAX_LINE = 1000 };

struct header {
    size_t view;
    uint8_t delimiter;    /* 0 in a sheet */
    struct record record; /* a heading for each column, on the header's last line */
    /* Its rows as the file has them. There may be only the lower one, or neither. */
    struct record upper, lower;
    struct record groups; /* the upper row, with each heading over every column that it spans */
    uint64_t first_line;
    size_t *positions;   /* of each field */
    struct header *next; /* that of the next sheet that is read */
    struct flaw flaw;    /* why there is none, where the file broke off first */
    json_t *choices;     /* that would settle a refusal */
    struct arena arena;
};

#define AUTO_HEADER AUTO(header_free)
void header_free(struct header *header);

/* Succeeds with a header or a flaw, and refuses as export.h says if it has neither or the choice
 * is unclear. `*out` must start zeroed. */
MUST_USE bool header_find(struct export *export, const struct schema *schema, struct header *out,
                          struct error *err);

/* Whether both have the same headings in the same order. */
bool header_is_alike(const struct header *a, const struct header *b);

/* Gives notice of the columns that were found under another name, or by their place. */
void header_explain(const struct header *header, const struct schema *schema,
                    const struct findings *findings);
