/* features.h: the types of file that Lazaret knows, what can be active in them, and what a policy
 * says about both. docs/owners/content.md explains each word. */
#pragma once

#include "common/policy/node.h"
#include "common/wire/reply.h"

/* In the order of their names, which is the order in which they are reported. */
enum feature {
    FEATURE_EMBEDDED_OBJECT,
    FEATURE_ENCRYPTED,
    FEATURE_EXTERNAL_REFERENCE,
    FEATURE_FORM,
    FEATURE_FORMULA,
    FEATURE_HIDDEN_CONTENT,
    FEATURE_HYPERLINK,
    FEATURE_LAUNCH_ACTION,
    FEATURE_MACRO,
    FEATURE_SCRIPT,
    FEATURE_COUNT,
};

/* Zero is the strictest. */
enum treatment { TREATMENT_REJECT, TREATMENT_HOLD, TREATMENT_ALLOW };

/* Each ends with NULL. */
extern const char *const feature_names[];
extern const char *const treatment_names[];
extern const char *const file_type_names[];

/* Zeroed, it admits every known type and rejects every feature. */
struct content_rules {
    const char *const *types; /* ends with NULL; NULL for every known type */
    enum treatment features[FEATURE_COUNT];
};

/* Reads the keys `types` and `features` of an output. `*out` must start zeroed.
 *
 *     types: [xlsx, pdf]
 *     features: {formula: allow, hyperlink: hold} */
MUST_USE bool content_rules_read(struct node output, struct arena *arena, struct content_rules *out,
                                 struct error *err);

bool content_rules_admit(const struct content_rules *rules, const char *type);
