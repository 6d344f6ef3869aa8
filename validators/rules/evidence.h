/* evidence.h: the policy, and a table for each of its inputs and outputs.
 *
 * The rows come from parsers that may be compromised. Their shape is checked as they are read, and
 * nothing else about them is assumed: a key may repeat, and a required cell may be missing. */
#pragma once

#include "common/policy/policy.h"
#include "common/wire/request.h"

struct table_part {
    struct slice file, bytes;
    struct rows rows;
};

/* All the files that match an output's pattern are the parts of one table. */
struct table {
    const char *name;     /* the input's name, or the output's pattern */
    const char *sql_name; /* NULL for a file that has no rows */
    const struct schema *schema;
    struct columns key; /* what rows are usually looked up by; may be empty */
    struct table_part *parts;
    size_t part_count;
    uint64_t row_count;
};

struct evidence {
    struct policy policy;
    struct limits limits;
    struct table *tables; /* the inputs, the outputs, and the parameters if there are any */
    size_t table_count;
    /* The policy has secrets of its own: a neverRelease column, or a pattern. One could be in any
     * cell, so findings quote none. */
    bool is_discreet;
    bool has_aggregate_inputs; /* only a worker that runs no SQL is handed their rows */
    struct writer *spare; /* for rows that are made here, if the worker was handed such a file */
    struct spare_view *views; /* of the spare file, the latest first */
    struct arena arena;
};

#define AUTO_EVIDENCE AUTO(evidence_free)

/* Reads the policy, and leaves every table empty. `*out` must start zeroed. */
MUST_USE bool evidence_declare(const struct request *request, struct evidence *out,
                               struct error *err);
MUST_USE bool evidence_read(const struct request *request, struct evidence *evidence,
                            struct error *err);
/* What was written to `spare` since the last call, mapped for as long as the evidence lives. */
MUST_USE bool evidence_take_spare(struct evidence *evidence, struct slice *out, struct error *err);
/* Gives a computed table its rows, which are borrowed. */
MUST_USE bool evidence_fill(struct evidence *evidence, const struct output *output,
                            struct slice rows, struct error *err);
void evidence_free(struct evidence *evidence);

static inline const struct table *evidence_input(const struct evidence *evidence,
                                                 const struct input *input)
{
    return &evidence->tables[input - evidence->policy.inputs];
}

static inline struct table *evidence_output(const struct evidence *evidence,
                                            const struct output *output)
{
    return &evidence->tables[evidence->policy.input_count] + (output - evidence->policy.outputs);
}
