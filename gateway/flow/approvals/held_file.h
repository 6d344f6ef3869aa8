/* held_file.h: one file of a held job, taken out of its stored snapshot for a worker to read. */
#pragma once

#include "flow/approvals/case.h"

/* It starts zeroed, but for `pack`, which starts as -1. */
struct held_file {
    struct approval_case found;
    json_t *file; /* its entry in the verdict */
    int pack;     /* holds that file alone */
};

#define AUTO_HELD_FILE AUTO(held_file_free)
void held_file_free(struct held_file *held_file);

/* Checks the caller, audits the viewing, and checks the copy against the verdict's digest. */
MUST_USE bool held_file_open(struct gateway *gateway, const struct principal *caller,
                             const char *job, const char *name, struct held_file *out,
                             struct error *err);
