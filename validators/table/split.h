/* split.h: the fast way through untrusted CSV.
 *
 * It finds every delimiter, quote and line end of a block with vector compares, then cuts rows at
 * those marks. It takes only rows that lie on one line of one block and are quoted as RFC 4180
 * says, and declines any other, which libcsv then reads. */
#pragma once

#include "validators/table/text.h"

enum { SPLIT_STRIDE = 64 };

struct splitter {
    uint8_t block[TEXT_BLOCK_BYTES + SPLIT_STRIDE];
    size_t len;
    size_t at; /* the first byte that is not yet read */

    uint32_t marks[TEXT_BLOCK_BYTES + SPLIT_STRIDE]; /* ends with `len` */
    size_t next_mark;
    uint8_t unescaped[TEXT_BLOCK_BYTES];
};

/* Call it once `block` and `len` are filled. */
void split_begin(struct splitter *splitter, uint8_t delimiter);

/* Takes the row at `at`, with its line end. False, with nothing taken, if it declines: so also for
 * a row of more than `max_cells` cells or `max_bytes` bytes. */
MUST_USE bool split_row(struct splitter *splitter, size_t max_cells, size_t max_bytes,
                        struct slice *cells, size_t *count);
