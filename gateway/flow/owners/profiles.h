/* profiles.h: publishing an operator's profile. */
#pragma once

#include "state/catalog/profile.h"
#include "state/node/config.h"
#include "state/store/db.h"

/* catalog_publish_profile, unless it names a tenant, policy, environment, backend or upstream that
 * is missing: that is ERROR_INVALID. */
MUST_USE bool profile_publish(struct db *db, const struct config *config,
                              const struct profile *profile, const char *actor, json_t **out,
                              struct error *err);
