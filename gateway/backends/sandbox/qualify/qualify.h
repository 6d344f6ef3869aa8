/* qualify.h: evidence that a sandbox holds on this host, and the gate that asks for it.
 *
 * Evidence rests on a basis: the host, the runtime, the executor, the environment and how budgets
 * are enforced. It stands until one of those changes. docs/operators/containment.md has its format.
 */
#pragma once

#include "backends/sandbox/sandbox.h"
#include "common/crypto/digest.h"

struct qualification {
    json_t *evidence; /* {format, at, passed, basis, checks: [{name, result, inside, outside}]} */
    struct digest_text digest;
};

#define AUTO_QUALIFICATION AUTO(qualification_free)
void qualification_free(struct qualification *qualification);

/* What evidence is about: a profile's version, or a backend. Everything is borrowed. */
struct qualified {
    const char *name;
    uint64_t version;
    json_t *basis;
};

/* Makes the evidence from `checks`, which is borrowed, and stores it, passed or not. */
MUST_USE bool qualification_record(struct store *store, const struct qualified *subject,
                                   json_t *checks, struct qualification *out, struct error *err);
/* Leaves `out->evidence` NULL unless the newest evidence with this basis has passed and is as it
 * was stored. */
MUST_USE bool qualification_recall(struct store *store, const struct qualified *subject,
                                   struct qualification *out, struct error *err);

/* Runs every probe, and stores the evidence with the profile's version, passed or not. `sandbox` is
 * the profile's, with its environment. If `cancel`, which may be -1, becomes readable first, that
 * is ERROR_GONE and nothing is stored. */
MUST_USE bool qualify_now(const struct sandbox *sandbox, const struct profile *profile, int cancel,
                          struct qualification *out, struct error *err);

/* The same, unless the newest evidence with this basis has passed: then that is taken. */
MUST_USE bool qualify_if_needed(const struct sandbox *sandbox, const struct profile *profile,
                                int cancel, struct qualification *out, struct error *err);

/* The first check that failed, or NULL if the evidence passed. */
const json_t *qualification_failure(const struct qualification *qualification);
