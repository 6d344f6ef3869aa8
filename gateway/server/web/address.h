/* address.h: writing the addresses of this service's own pages. */
#pragma once

#include "server/http/exchange.h"

/* "?a=1&b=2" for an object of texts, without those that are empty. NULL if memory is short. */
json_t *address_query(const json_t *parameters);

/* The same, with some changed first: `changes` has a name and a text by turns, as NAMES gives. */
json_t *address_with(const json_t *parameters, const char *const *changes);

/* The page of ours that the browser says it came from, or "/". */
const char *address_came_from(const struct exchange *exchange);

/* The path and query that the person is looking at, to come back to after a detour. For a form or a
 * download that is the page which it was on. */
json_t *address_of_view(const struct exchange *exchange);

/* Whether the request is for a released file. Its link is then the first parameter. */
bool address_is_of_file(const struct exchange *exchange);
