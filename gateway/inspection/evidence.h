/* evidence.h: the parts of a verdict that say what was checked, and with what. */
#pragma once

#include "inspection/inspect.h"

/* A file's settings as a verdict and a receipt bind them, for people who may not see its rows. */
json_t *settings_on_record(const json_t *settings);

/* The inputs' digests and settings, and what staging inferred or skipped. */
MUST_USE bool evidence_add_inputs(struct verdict *verdict, const struct inspection_order *order,
                                  struct error *err);

/* The digests of the policy and the snapshot's files, and each column's coverage. */
MUST_USE bool evidence_add_subjects(struct verdict *verdict, const struct inspection_order *order,
                                    struct error *err);

/* From the `data` of a worker's reply, which is untrusted: only plain words are kept. */
MUST_USE bool evidence_add_types(struct verdict *verdict, const json_t *data, struct error *err);
/* Adds {output: whether groups were withheld from it}, for the outputs that `data` speaks of. */
MUST_USE bool evidence_add_withheld(struct verdict *verdict, const struct policy *policy,
                                    const json_t *data, struct error *err);
MUST_USE bool evidence_add_signatures(struct verdict *verdict, const json_t *data,
                                      struct error *err);
