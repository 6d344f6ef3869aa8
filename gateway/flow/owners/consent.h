/* consent.h: publishing a policy, and a second owner's answer to a proposal. Each needs a
 * transaction. */
#pragma once

#include "common/policy/policy.h"
#include "state/catalog/proposal.h"

/* With `allow`, new uploads may be used under it. `*out` is catalog_publish_policy's, with
 * `allowed_on_new_uploads`; or a proposal, if nothing changes until a second owner consents. */
MUST_USE bool policy_publish(struct db *db, const struct principal *owner,
                             const struct policy *policy, bool allow, json_t **out,
                             struct error *err);

/* Carries the proposal out, unless its subject has changed since: that is ERROR_CONFLICT. */
MUST_USE bool proposal_consent(struct db *db, const struct principal *owner, const char *id,
                               struct error *err);

/* Any owner may, its proposer too. */
MUST_USE bool proposal_decline(struct db *db, const struct principal *owner, const char *id,
                               struct error *err);
