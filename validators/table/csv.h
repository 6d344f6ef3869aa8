/* csv.h: untrusted CSV, row by row, in memory that does not grow with the file. */
#pragma once

#include "common/base/limits.h"
#include "validators/table/text.h"

struct csv_dialect {
    uint8_t delimiter;
    bool forgiving;   /* a stray quote is text, and spaces around a cell may be dropped */
    bool has_margin;  /* a blank cell before a row's first delimiter is no cell */
    bool libcsv_only; /* leaves out the fast path, to have something to compare it with */
};

/* Calls `each` for every row and blank line, until it says stop, the text ends or there is a flaw.
 * A line ends with LF, CRLF or CR. */
MUST_USE bool csv_read(struct text text, struct csv_dialect dialect, const struct limits *limits,
                       record_fn *each, void *context, struct flaw *flaw, struct error *err);

extern const char csv_library[];
