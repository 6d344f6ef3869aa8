/* mutate.h: finding where a policy is weak, by damaging outputs that it passes.
 *
 * Each damaged copy goes through the whole inspection. The gateway parses no output even here:
 * workers turn files into rows, and make the edits to JSON and XML. */
#pragma once

#include "cli/policy_tools/case_run.h"

struct damage_report {
    uint64_t rejected, held;
    uint64_t harmless;   /* it passed, but the release is the same to the byte */
    json_t *let_through; /* [{case, file, column, damage}], once for each damage and column */
};

/* `case_run` has run and passed. Adds to `report`, whose array the caller makes. */
MUST_USE bool mutate(const struct case_run *case_run, const char *case_name,
                     struct damage_report *report, struct error *err);
