/* detectors.h: every detector that a policy asks for, run over one piece of hostile text. */
#pragma once

#include "common/base/arena.h"
#include "validators/sensitive/values.h"

/* It starts zeroed, and needs detectors_free whatever happens. */
struct detectors {
    const struct sensitive_rules *rules;
    struct credentials *credentials;
    struct regex *patterns[SENSITIVE_MAX_PATTERNS];
    const char *matches[SENSITIVE_MAX_PATTERNS]; /* what to call a match of each */
    struct values values;                        /* for the caller to fill */
    struct buffer folded;
    struct arena arena;
};

#define AUTO_DETECTORS AUTO(detectors_free)

/* A pattern that does not compile is ERROR_INVALID. */
MUST_USE bool detectors_open(struct detectors *detectors, const struct sensitive_rules *rules,
                             struct error *err);
void detectors_free(struct detectors *detectors);

/* Any bytes as the detectors read them. `*out` borrows until the next call on `detectors`. */
MUST_USE bool detectors_fold(struct detectors *detectors, struct slice text, struct slice *out,
                             struct error *err);

/* Runs the detectors in `set`. It fails if a pattern needs too much backtracking. */
MUST_USE bool detectors_search(struct detectors *detectors, uint64_t set, struct slice text,
                               const struct sink *sink, struct error *err);

/* Appends `name`, with a star for each byte that a detector in the policy objects to. */
MUST_USE bool detectors_mask(struct detectors *detectors, struct slice name, struct buffer *out,
                             struct error *err);
