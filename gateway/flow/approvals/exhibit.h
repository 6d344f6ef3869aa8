/* exhibit.h: one file of a held job, taken out of its stored snapshot for a worker to read. */
#pragma once

#include "flow/approvals/case.h"

/* It starts zeroed, but for `pack`, which starts as -1. */
struct exhibit {
    struct approval_case found;
    json_t *file; /* its entry in the verdict */
    int pack;     /* holds that file alone */
};

#define AUTO_EXHIBIT AUTO(exhibit_free)
void exhibit_free(struct exhibit *exhibit);

/* Checks the caller, audits the viewing, and checks the copy against the verdict's digest. */
MUST_USE bool exhibit_open(struct gateway *gateway, const struct principal *caller, const char *job,
                           const char *name, struct exhibit *out, struct error *err);
