/* report_index.h: what the render worker once answered about a whole report, kept so that a page
 * costs only its own rows.
 *
 * It is a blob: an index (wire/render.h), which may be empty, and then the rest of the answer as
 * JSON. It goes when the checked rows do. Each byte that is read, of it or of the rows, is
 * verified, and no row is parsed here. */
#pragma once

#include "state/jobs/job.h"
#include "state/store/blob.h"

/* Set the first three, which are borrowed. */
struct report_index {
    struct store *store;
    const struct job *job;
    json_t *question;

    json_t *answer; /* NULL if none is kept */
    int64_t row_count;
    struct blob_reader *reader;
};

#define AUTO_REPORT_INDEX AUTO(report_index_free)
void report_index_free(struct report_index *index);

MUST_USE bool report_index_find(struct report_index *index, struct error *err);

/* Writes `count` of the rows that were found, from `first` on, to the empty file `out`. */
MUST_USE bool report_index_pick(struct report_index *index, int64_t first, int64_t count, int out,
                                struct error *err);

/* Keeps `answer` with the file `entries`, or with none if that is -1. Unless it `is_lasting`, it
 * goes once a few later ones have come. A failure is only logged: the page does without. */
void report_index_keep(const struct report_index *index, const json_t *answer, int entries,
                       bool is_lasting);
