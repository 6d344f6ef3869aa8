/* staged.h: a worker's side of one step over an input's rows. inspection/stage_steps.c has the
 * other.
 *
 * The rows come from workers that may be compromised, and are checked as they are read. */
#pragma once

#include "common/policy/policy.h"
#include "common/wire/request.h"

/* The request's policy, and the input that its arguments name. */
MUST_USE bool request_input(const struct request *request, struct policy *policy,
                            const struct input **out, struct error *err);

/* It starts zeroed. */
struct staged {
    struct policy policy;
    const struct input *input;
    struct cell *cells; /* of the present row, one for each field */
    uint64_t line;
    size_t part;            /* the file that it came from, from 0 */
    struct rows_writer out; /* with every field, if the request has the file "out" */

    struct rows in;
    const json_t *parts;
    uint64_t part_end;
    struct writer *writer;
};

#define AUTO_STAGED AUTO(staged_free)
void staged_free(struct staged *staged);

/* Unless `is_computed`, the rows lack the computed fields, whose cells are then missing. */
MUST_USE bool staged_open(const struct request *request, bool is_computed, struct staged *out,
                          struct error *err);
MUST_USE bool staged_next(struct staged *staged);
/* Fails unless every row was read, and all that was added to `out` written. */
MUST_USE bool staged_finish(struct staged *staged, struct error *err);
