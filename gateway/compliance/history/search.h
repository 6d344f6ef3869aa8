/* search.h: finding events in the caller's own log, newest first.
 *
 * This reads the database's index and trusts it. What must be proved is proved from an export. */
#pragma once

#include "state/users/principal.h"

#define SEARCH_FILTERS "person", "input", "digest", "job", "outcome", "status", "type", "from", "to"

/* It starts zeroed. */
struct search {
    struct principal caller; /* a copy, since a feed outlives its request */
    json_t *filters;         /* {name: text}, of those that were given */
    int64_t from, until;
    int64_t before; /* a position; search_next moves it on */
    bool is_done;

    /* From search_open. */
    json_t *resolved; /* {person, job, types, inputs}, as the query takes them */
    json_t *exports;  /* [{id, name, uploader, created_at}] that "input" names, newest first */
    json_t *notices;  /* sentences on what the search cannot find */
};

#define AUTO_SEARCH AUTO(search_free)
void search_free(struct search *search);

/* `query` is an object of text, with any of SEARCH_FILTERS and "cursor". An empty one is absent.
 * "from_zone" and "to_zone" put those days so many minutes east of UTC. This only reads it. */
MUST_USE bool search_begin(const struct principal *caller, const json_t *query, struct search *out,
                           struct error *err);

/* search_begin, and then all that search_next needs from the database. */
MUST_USE bool search_open(struct db *db, const struct principal *caller, const json_t *query,
                          struct search *out, struct error *err);

/* [{position, at, type, actor, job, outcome, status, details}]. In place of details, an event may
 * have `withheld` or `erased`. One that the caller may not know of is left out, without a trace in
 * the paging. */
MUST_USE bool search_next(struct db *db, struct search *search, int64_t limit, json_t **out,
                          struct error *err);

/* Appends "name=value&" for each filter. */
void search_write_query(const struct search *search, struct buffer *out);
