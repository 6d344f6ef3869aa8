/* freedom.h: what a policy leaves to the job. Whatever a job may choose can carry a message.
 *
 * Every answer errs towards the job having a choice. Only rules that reject count, since one that
 * holds or warns lets any value through in the end. */
#pragma once

#include "common/base/json.h"

struct output;
struct policy;

enum coverage { COVERAGE_FREE, COVERAGE_CONSTRAINED, COVERAGE_RECOMPUTED };

/* What a job may choose in the bytes that are delivered for one output. */
enum choice {
    CHOICE_PRESENCE = 1 << 0, /* whether the file is there */
    CHOICE_NAMES = 1 << 1,    /* of the files that match a pattern, and how many there are */
    CHOICE_BYTES = 1 << 2,    /* all of them: the file goes out as the job wrote it */
    CHOICE_ROWS = 1 << 3,     /* which rows appear */
    CHOICE_VALUES = 1 << 4,   /* those of each column that is not recomputed */
};

struct freedom {
    unsigned choices; /* zero if the job has none, or if nothing of the output is delivered */
    /* For each of output_columns. A recomputed one follows from the inputs and the others. */
    enum coverage *columns;
    bool is_fixed; /* the inputs alone decide every row and value */
};

/* Plain words, such as "which rows appear, and the values of note". */
void freedom_describe(const struct output *output, struct buffer *out);

/* [{file, choice}] for each output in which a job has one. */
json_t *policy_freedom(const struct policy *policy);

/* What follows for a release, in a sentence or two for the owner. */
const char *freedom_consequence(const struct policy *policy);

/* For the verdict: [{file, column, coverage}], where coverage is "recomputed", "constrained" or
 * "free". A file that is not a table has the one column "*". */
json_t *policy_coverage(const struct policy *policy);
