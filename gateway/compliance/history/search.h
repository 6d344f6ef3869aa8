/* search.h: finding events in the caller's own log, newest first.
 *
 * This reads the database's index and trusts it. What must be proved is proved from an export. */
#pragma once

#include "state/users/principal.h"

#define SEARCH_FILTERS "person", "input", "digest", "job", "outcome", "type", "from", "to"

/* It starts zeroed. */
struct search {
    struct principal caller; /* a copy, since a feed outlives its request */
    json_t *filters;         /* {name: text}, of those that were given */
    int64_t from, until;
    int64_t before; /* a position; search_next moves it on */
    bool is_done;
};

#define AUTO_SEARCH AUTO(search_free)
void search_free(struct search *search);

/* `query` is an object of text, with any of SEARCH_FILTERS and "cursor". An empty one is absent. */
MUST_USE bool search_begin(const struct principal *caller, const json_t *query, struct search *out,
                           struct error *err);

/* [{position, at, type, actor, job, outcome, details}]. In place of details, an event may have
 * `withheld` or `erased`. One that the caller may not know of is left out, without a trace in the
 * paging. */
MUST_USE bool search_next(struct db *db, struct search *search, int64_t limit, json_t **out,
                          struct error *err);

/* Appends "name=value&" for each filter. */
void search_write_query(const struct search *search, struct buffer *out);
