/* catalog.h: published policies and profiles. A published version never changes. A process
 * checks each against its digest when it first reads it, and from then on uses what it read. */
#pragma once

#include "common/policy/policy.h"
#include "state/catalog/profile.h"
#include "state/store/db.h"

/* Gives the tenant's next version of the policy, or the newest if that is the same document.
 * `*out` is {name, version, digest, published_by, published_at}. */
MUST_USE bool catalog_publish_policy(struct db *db, const char *tenant, const struct policy *policy,
                                     const char *actor, json_t **out, struct error *err);

/* Publishing another document under a version that exists is ERROR_CONFLICT. */
MUST_USE bool catalog_publish_profile(struct db *db, const struct profile *profile,
                                      const char *actor, json_t **out, struct error *err);

/* A `*version` of zero asks for the newest, and is set to it. `*out` must start zeroed. Its own
 * members are the caller's; what they point to is shared with other threads, and lasts as long as
 * the store. */
MUST_USE bool catalog_policy(struct db *db, const char *tenant, const char *name, uint64_t *version,
                             struct policy *out, struct error *err);
MUST_USE bool catalog_profile(struct db *db, const char *name, uint64_t version,
                              struct profile *out, struct error *err);

/* A listed policy also has `recalled_at`, which is null unless a recall of it stands. */
MUST_USE bool catalog_list_policies(struct db *db, const char *tenant, json_t **out,
                                    struct error *err);
/* The newest version of each, with its document. */
MUST_USE bool catalog_list_newest_policies(struct db *db, const char *tenant, json_t **out,
                                           struct error *err);
/* Those of one policy, newest first. */
MUST_USE bool catalog_list_versions(struct db *db, const char *tenant, const char *name,
                                    json_t **out, struct error *err);
/* Those that the tenant may use, each with its document. */
MUST_USE bool catalog_list_profiles(struct db *db, const char *tenant, json_t **out,
                                    struct error *err);
