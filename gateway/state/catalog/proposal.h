/* proposal.h: changes that wait for a second owner. flow/owners/consent.h carries them out.
 *
 * A proposal never changes, so consent to its id is consent to what was shown. A later one for the
 * same subject takes its place, under a new id. As JSON it is {proposal, kind, subject, proposer,
 * created_at}, and in full also has `before` and `after`. */
#pragma once

#include "state/users/principal.h"

enum proposal_kind {
    PROPOSAL_POLICY,   /* of a name: from {version, document} to {document, allow} */
    PROPOSAL_TERMS,    /* of an input's id: from terms to terms */
    PROPOSAL_DEFAULTS, /* the same, of the tenant's name */
};

/* It starts zeroed. A loaded one borrows from `row`, which is its JSON in full. */
struct proposal {
    enum proposal_kind kind;
    const char *subject;
    json_t *before, *after;
    const char *id, *proposer; /* the second is a user's name */
    json_t *row;
};

#define AUTO_PROPOSAL AUTO(proposal_free)
void proposal_free(struct proposal *proposal);

/* Sets `*out` to NULL, and does nothing, unless the owner's tenant requires consent. It reads the
 * first four members. */
MUST_USE bool proposal_make(struct db *db, const struct principal *owner,
                            const struct proposal *proposal, json_t **out, struct error *err);

/* Whether an answer is a proposal, in place of the thing that it would change. */
static inline bool is_proposal(const json_t *answer)
{
    return json_object_get(answer, "proposal") != NULL;
}

MUST_USE bool proposal_list(struct db *db, const char *tenant, json_t **out, struct error *err);
MUST_USE bool proposal_load(struct db *db, const char *tenant, const char *id, struct proposal *out,
                            struct error *err);

/* Removes it, with an event of this type. */
MUST_USE bool proposal_end(struct db *db, const struct principal *owner,
                           const struct proposal *proposal, const char *type, struct error *err);
