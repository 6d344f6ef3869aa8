/* filters.h: from what an auditor typed to what the log holds.
 *
 * A search that finds nothing must not pass for proof that nothing happened, so whatever narrows
 * it unasked is said in a notice. No notice depends on anything above the caller's clearance. */
#pragma once

#include "compliance/history/search.h"

enum { SEARCH_MAX_EXPORTS = 1000 };

/* Every id in a search's resolved "inputs" is padded to this, so that SQL can take the list apart.
 */
#define SEARCH_NAME_WIDTH "72"

/* Fills in the members of a search that need the database. */
MUST_USE bool filters_resolve(struct db *db, struct search *search, struct error *err);

/* The text of a filter, or "". */
const char *filter_text(const struct search *search, const char *name);

/* Whether a match would itself tell what is withheld, as all but an input's id would. */
bool filters_test_a_guess(const struct search *search);

/* The types of event that the tenant's log holds, in order. */
MUST_USE bool filters_list_types(struct db *db, const char *tenant, json_t **out,
                                 struct error *err);
