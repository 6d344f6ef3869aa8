/* header_parts.h: what the steps of header_find share. */
#pragma once

#include "validators/table/header.h"

/* header_names.c: which heading is which field. */

/* Fills in a header from its one or two rows, which it copies. `upper` may be NULL. False if memory
 * ran out. */
MUST_USE bool header_set_rows(struct header *header, const struct record *upper,
                              const struct record *lower);

/* How many fields a heading names. One that has a `column` counts only `at_places`, and only if the
 * heading there names it; otherwise it is left out. */
size_t header_count_named(const struct header *header, const struct schema *schema, bool at_places);

/* Sets the positions, or refuses a header that lacks a field or has one twice. */
MUST_USE bool header_place(struct header *header, const struct schema *schema, struct error *err);

/* header_search.c: looking through the first rows of one view. */

struct search {
    struct header best;
    size_t found; /* of the fields */
    bool is_complete, has_rows_below;
    struct flaw bad_bytes;

    /* Where the fields go by their places alone. */
    size_t fits; /* rows that have a value of the right kind in each */
    bool is_by_place, header_fits;
};

#define AUTO_SEARCH AUTO(search_free)
void search_free(struct search *search);

MUST_USE bool search_view(struct export *export, size_t view, const struct schema *schema,
                          struct search *out, struct error *err);

/* Whether the view has a row that could stand under `header`, which is another view's. */
MUST_USE bool search_rows_like(struct export *export, size_t view, const struct schema *schema,
                               const struct header *header, bool *found, struct error *err);
