/* verdict.h: the result of every check, bound to the digests of what was checked.
 *
 * docs/owners/verdicts.md describes the document. It holds file names and values, so it has the
 * job's classification. */
#pragma once

#include "inspection/call.h"

enum outcome { OUTCOME_ERROR, OUTCOME_FAIL, OUTCOME_PASS }; /* zero never releases */
extern const char *const outcome_names[];

enum { VERDICT_FORMAT = 1 };

/* The values of `approval_waived`: why what the job was free to choose needs no approval. */
#define WAIVED_BY_POLICY "policy"
#define WAIVED_FOR_READERS "readers"

struct verdict {
    enum outcome outcome; /* OUTCOME_ERROR until verdict_close */
    unsigned approvals_needed;
    uint64_t free_bits;
    bool plan_queries_rows;
    bool parameters_select_rows;
    bool recipients_read_inputs; /* as in the order */
    json_t *document;
    bool rejects, holds, unfinished;
};

MUST_USE bool verdict_open(struct verdict *verdict, struct error *err);
void verdict_free(struct verdict *verdict);

/* Adds a worker's checks, findings and notices. */
MUST_USE bool verdict_add(struct verdict *verdict, const struct reply *reply, struct error *err);
/* Records that `checks` could not finish. */
MUST_USE bool verdict_add_error(struct verdict *verdict, const char *const *checks,
                                const char *reason, struct error *err);

/* Settles the outcome. A finding that rejects stands whatever else went wrong; otherwise every one
 * of `required` must have run to its end. */
MUST_USE bool verdict_close(struct verdict *verdict, const struct release_rules *rules,
                            const char *const *required, struct error *err);
