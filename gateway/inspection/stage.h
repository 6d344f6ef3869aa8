/* stage.h: reading each export once, into the table that both the job and the rules see. */
#pragma once

#include "inspection/call.h"
#include "inspection/fingerprint.h"

struct staged_input {
    struct digest digest; /* of the export, unless the staging has `fingerprints` */
    int rows;
    int csv;         /* -1 unless asked for */
    json_t *notices; /* what was inferred or skipped */
};

/* In the order of the policy's inputs. It starts zeroed. */
struct staging {
    struct staged_input inputs[POLICY_MAX_INPUTS];
    size_t count;
    struct fingerprints *fingerprints; /* from stage_inputs */
    json_t *findings;                  /* what is wrong with the inputs, after ERROR_BAD_INPUT */
};

#define AUTO_STAGING AUTO(staging_free)
void staging_free(struct staging *staging);

/* `exports` has a regular file for each of the policy's inputs. A fault in one is ERROR_BAD_INPUT,
 * with the details in `out->findings`. */
MUST_USE bool stage_inputs(const struct inspector *inspector, const struct policy *policy,
                           const int *exports, bool with_csv, struct staging *out,
                           struct error *err);

/* The same in two halves, so that a job's files can be parsed meanwhile. The caller sets `out`,
 * which nothing may read until stage_await has succeeded. */
struct stagers {
    struct staging *out;
    const struct policy *policy; /* while they are at work */
    struct call calls[POLICY_MAX_INPUTS];
};

#define AUTO_STAGERS AUTO(stagers_free)
void stagers_free(struct stagers *stagers);

MUST_USE bool stage_begin(const struct inspector *inspector, const struct policy *policy,
                          const int *exports, bool with_csv, struct stagers *stagers,
                          struct error *err);
/* Does nothing for NULL, or when called again. */
MUST_USE bool stage_await(struct stagers *stagers, struct error *err);
