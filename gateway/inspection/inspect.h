/* inspect.h: from a snapshot to a verdict and its reports. The service and `lazaret check` both
 * come through here. */
#pragma once

#include "inspection/compute.h"
#include "inspection/verdict.h"

/* A file that a release would deliver: a range of a descriptor that the inspection holds. */
struct deliverable {
    const char *name;
    int fd;
    uint64_t offset, size;
    struct digest digest;
    bool original; /* the job's own bytes, not a report */
};

/* What the recipients were sent before, for inspection/differencing.h. */
struct sent_groups {
    const char *key;   /* of the digests */
    int history;       /* a pack of records */
    json_t *jobs;      /* whose records it holds */
    bool is_cut_short; /* the oldest did not fit */
    bool must_compare; /* some recipient may not read the inputs */
};

struct inspection_order {
    const struct policy *policy;
    const struct staging *staging;
    const struct snapshot *snapshot; /* must outlive the deliverables */
    enum classification classification;
    bool render;
    bool recipients_read_inputs;    /* the task has inputs, and every recipient reads them all */
    const struct sent_groups *sent; /* NULL where there is no recipient */
    bool skips_differencing;        /* in a replay, which has its result from the receipt */
};

enum { INSPECTION_MAX_FORMATS = 8 };

/* It starts zeroed, and needs inspection_free whatever happens. */
struct inspection {
    struct verdict verdict;
    struct deliverable *files; /* on a pass, if rendering was asked for */
    size_t file_count;
    struct snapshot reports[INSPECTION_MAX_FORMATS];
    int tables; /* the checked rows, if `has_tables`: what the reports were made from */
    bool has_tables;
    int groups; /* if `has_groups`: the record of its totals, for sent_groups */
    bool has_groups;
    struct computed computed; /* the verdict's `fields` give its policy again */
    struct arena arena;
};

#define AUTO_INSPECTION AUTO(inspection_free)
void inspection_free(struct inspection *inspection);

/* A worker that fails gives a verdict of OUTCOME_ERROR and a true result. */
MUST_USE bool inspect_snapshot(const struct inspector *inspector,
                               const struct inspection_order *order, struct inspection *out,
                               struct error *err);

/* The same while `stagers` are still filling `order->staging`. Their failure is passed on. */
MUST_USE bool inspect_while_staging(const struct inspector *inspector,
                                    const struct inspection_order *order, struct stagers *stagers,
                                    struct inspection *out, struct error *err);

/* Has the workers compile the policy's SQL, patterns and schemas. A fault is ERROR_INVALID. */
MUST_USE bool inspect_policy(const struct inspector *inspector, const struct policy *policy,
                             struct error *err);

MUST_USE bool policy_digest(const struct policy *policy, struct digest *out, struct error *err);
