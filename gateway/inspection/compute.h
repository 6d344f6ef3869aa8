/* compute.h: having the workers make a policy's `sql` and `totals` tables.
 *
 * The query may be hostile, and so may the worker that ran it. Its tables come back as CSV, which
 * is parsed like a job's, and its description of their columns is rebuilt here. That worker is
 * never handed the rows of an aggregateOnly input. */
#pragma once

#include "inspection/snapshot.h"
#include "inspection/stage.h"

/* The files that a worker reads. */
struct input_files {
    struct named_fd files[FRAME_MAX_FDS + 1]; /* ends with a NULL name */
    size_t count;
    char names[POLICY_MAX_INPUTS][sizeof "input:" + NAME_MAX_BYTES];
};

enum input_view {
    INPUTS_FOR_SQL,    /* with pseudonyms, and without the aggregateOnly ones */
    INPUTS_FOR_TOTALS, /* with pseudonyms */
    INPUTS_WHOLE,
};

void input_files_add(struct input_files *list, const struct policy *policy,
                     const struct staging *staging, enum input_view view);

/* It starts zeroed, and needs computed_free whatever happens. */
struct computed {
    struct policy policy; /* with the fields that were found; valid if nothing was rejected */
    /* The check CHECK_COMPUTE. Its data has `fields`, for policy_with_fields, and `withheld`. */
    struct reply reply;
    struct snapshot files[2]; /* NAME.csv for each table: those of `totals`, and those of `sql` */
};

#define AUTO_COMPUTED AUTO(computed_free)
void computed_free(struct computed *computed);

/* `tables` is a pack of the job's typed tables, to which the computed ones are added. A query that
 * fails or passes a limit is a finding in `out->reply`, and a true result. */
MUST_USE bool compute_tables(const struct inspector *inspector, const struct policy *policy,
                             const struct staging *staging, int tables, struct computed *out,
                             struct error *err);

/* The same before a job runs, for every table that needs nothing from it. */
MUST_USE bool compute_for_job(const struct inspector *inspector, const struct policy *policy,
                              const struct staging *staging, struct computed *out,
                              struct error *err);

/* A file of its own with the table's CSV. `*fd` is -1 if that table was not computed. */
MUST_USE bool computed_csv(const struct inspector *inspector, const struct computed *computed,
                           const struct output *table, int *fd, struct error *err);

/* policy_with_fields for a worker's `claims`, of which only names, types and scales are taken.
 * `fields` gets what was taken. A policy that they do not fit is ERROR_INVALID. */
MUST_USE bool compute_resolve(const struct policy *policy, const json_t *claims, json_t *fields,
                              struct policy *out, struct error *err);
