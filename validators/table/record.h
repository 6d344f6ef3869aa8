/* record.h: a row of text cells, as the CSV and workbook readers hand it on. Nothing in it is
 * trusted, except that each cell is UTF-8 with no NUL and is within the limits. */
#pragma once

#include "common/base/arena.h"

struct record {
    uint64_t line; /* where it starts, from 1 */
    const struct slice *cells;
    size_t count;       /* 0 for a blank line */
    const bool *native; /* which cells a workbook stored as a number or date; NULL for text */
    bool damaged;       /* a cell may hold CELL_BAD_BYTE */
};

/* ASCII's SUB, in the place of a byte that is not text in the file's encoding. */
enum { CELL_BAD_BYTE = 0x1A };

/* The record is borrowed for the call. False stops the reading, and is no failure. */
typedef bool record_fn(void *context, const struct record *record);

/* What ends the reading of a file before its last row. */
enum flaw_kind {
    FLAW_NONE,
    FLAW_ENCODING,
    FLAW_NUL,
    FLAW_OPEN_QUOTE,
    FLAW_STRAY_QUOTE,
    FLAW_LONG_CELL,
    FLAW_WIDE_ROW,
};

struct flaw {
    enum flaw_kind kind;
    uint64_t line;
};

/* Empty past the end of a short row. */
static inline struct slice record_cell(const struct record *record, size_t at)
{
    return at < record->count ? record->cells[at] : SLICE("");
}

static inline bool record_is_native(const struct record *record, size_t at)
{
    return record->native && at < record->count && record->native[at];
}

static inline bool record_has_bad_bytes(const struct record *record, size_t at)
{
    return record->damaged && at < record->count && record->cells[at].len &&
           memchr(record->cells[at].ptr, CELL_BAD_BYTE, record->cells[at].len);
}

bool record_has_any_bad_bytes(const struct record *record);

struct slice cell_trim_slowly(struct slice text);

/* Without padding: ASCII and Unicode spaces, and zero-width marks. */
static inline struct slice cell_trim(struct slice text)
{
    bool bare = text.len && (int8_t)text.ptr[0] > ' ' && (int8_t)text.ptr[text.len - 1] > ' ';

    return bare ? text : cell_trim_slowly(text);
}

/* The number of cells up to the last that holds more than padding. */
size_t record_used_width(const struct record *record);

MUST_USE bool record_copy(const struct record *record, struct arena *arena, struct record *out);
