/* stage.h: reading each export once, into the table that both the job and the rules see.
 *
 * Each file is read by a worker of its own, by its own conventions and settings. An input's files
 * then become one table, and go through the steps in stage_steps.c. */
#pragma once

#include "common/crypto/random.h"
#include "inspection/call.h"
#include "inspection/exports.h"
#include "inspection/fingerprint.h"

struct staged_input {
    int rows;
    int csv;           /* -1 unless asked for */
    json_t *notices;   /* what was inferred or skipped */
    bool is_disguised; /* its `csv` has pseudonyms, and so have these: */
    int disguised_rows;
};

/* In the order of the policy's inputs. It starts zeroed. */
struct staging {
    struct staged_input inputs[POLICY_MAX_INPUTS];
    size_t count;
    struct secret key; /* of the pseudonyms. Unless the caller sets it, one is made when needed */
    json_t *files;     /* what they were made from: [{name, digest, settings}] */
    struct fingerprints *fingerprints; /* the files' digests, if they are still being worked out */
    json_t *findings;                  /* what is wrong with the inputs, after ERROR_BAD_INPUT */
};

#define AUTO_STAGING AUTO(staging_free)
void staging_free(struct staging *staging);

/* A fault in a file is ERROR_BAD_INPUT, with the details in `out->findings`. Under `inputs: any`,
 * `*policy` is replaced by one that declares what was found, and each file gets its layout. */
MUST_USE bool stage_exports(const struct inspector *inspector, struct policy *policy,
                            struct exports *exports, bool with_csv, struct staging *out,
                            struct error *err);

/* The last step of staging, for rows that were staged earlier or by another policy. With
 * `with_csv`, each CSV is written again. */
MUST_USE bool stage_pseudonyms(const struct inspector *inspector, const struct policy *policy,
                               bool with_csv, struct staging *staging, struct error *err);

/* stage_exports for one regular file, with no settings, for each input that the policy declares. */
MUST_USE bool stage_inputs(const struct inspector *inspector, const struct policy *policy,
                           const int *files, bool with_csv, struct staging *out, struct error *err);

/* stage_exports in two halves, so that a job's files can be parsed meanwhile. The caller sets
 * `out`, which nothing may read until stage_await has succeeded. All the rest is borrowed until
 * then. */
struct stagers {
    struct staging *out;
    const struct inspector *inspector;
    const struct policy *policy;
    const struct exports *exports;
    bool with_csv;
    struct stager *each; /* one for each file, while they are at work */
    size_t started, finished;
};

#define AUTO_STAGERS AUTO(stagers_free)
void stagers_free(struct stagers *stagers);

MUST_USE bool stage_begin(const struct inspector *inspector, struct policy *policy,
                          struct exports *exports, bool with_csv, struct stagers *stagers,
                          struct error *err);
/* Does nothing for NULL, or when called again. */
MUST_USE bool stage_await(struct stagers *stagers, struct error *err);
