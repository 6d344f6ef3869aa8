/* audit.h: the record of what was done, one Merkle tree for each tenant.
 *
 * An event is written in the transaction that does the deed, so neither exists without the other.
 * Its leaf holds a type, a time, a random job id and a salted commitment. Who did it, and every
 * name, digest and free text, is in the opening, which can be disposed of. */
#pragma once

#include "state/store/db.h"

/* The tenant whose admins run the installation. Its log holds what concerns all tenants. */
#define OPERATOR_TENANT "operator"

/* Actors that are not users. No user's name can start with '('. */
#define ACTOR_GATEWAY "(gateway)"
#define ACTOR_CONSOLE "(console)"
#define ACTOR_AGENT "(agent)"

struct audit_event {
    const char *tenant;
    const char *type; /* a fixed word */
    const char *actor;
    const char *job; /* or NULL */
};

/* Takes `details`, an object, over, and fails if it is NULL. A transaction of db_begin_on cannot
 * read its own events. */
MUST_USE bool audit_record(struct db *db, const struct audit_event *event, json_t *details,
                           struct error *err);

/* The same in every tenant's log. */
MUST_USE bool audit_record_everywhere(struct db *db, const char *type, const char *actor,
                                      json_t *details, struct error *err);

/* The same for a decision. Its receipt's `statement` is kept, and the leaf holds its digest. */
MUST_USE bool audit_record_decision(struct db *db, const struct audit_event *event, json_t *details,
                                    const char *statement, struct error *err);

enum { AUDIT_LEAF_FORMAT = 1 };

/* The event whose details say, as "events", how many earlier events lost theirs. */
#define AUDIT_ERASURE "details-erased"
/* What stands in the database for an opening that was erased. */
#define AUDIT_ERASED_OPENING "{}"
