/* record.h: a row of text cells, as each format's reader hands it on. Nothing in it is
 * trusted, except that each cell is UTF-8 with no NUL and is within the limits. */
#pragma once

#include "common/base/arena.h"

/* A currency as it is written, or any other unit that a cell's format shows. Empty for none. */
struct currency {
    char text[16];
};

enum shown_sign { SHOWN_NONE, SHOWN_CREDIT, SHOWN_DEBIT, SHOWN_MINUS, SHOWN_PLUS };

/* What a cell's format shows beside its number. */
struct shown {
    struct currency currency;
    enum shown_sign sign;
    bool hides_minus; /* of a negative number */
};

/* What a sheet knows of a cell, beside its text. */
struct cell_note {
    const struct shown *shown; /* or NULL; it lasts as long as the file is open */
    bool native;               /* stored as a number or a date, and in the standard spelling */
    bool merged_down;          /* its text is that of a cell above */
    bool merged_across;        /* it is empty, and part of a cell to its left */
};

struct record {
    uint64_t line; /* where it starts, from 1 */
    const struct slice *cells;
    size_t count;                  /* 0 for a blank line */
    const struct cell_note *notes; /* for each cell; NULL for CSV */
    bool damaged;                  /* a cell may hold CELL_BAD_BYTE */
    bool far_from_end;             /* much of the file is known to follow */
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

static inline struct cell_note record_note(const struct record *record, size_t at)
{
    return record->notes && at < record->count ? record->notes[at] : (struct cell_note){0};
}

static inline bool record_is_native(const struct record *record, size_t at)
{
    return record_note(record, at).native;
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

/* Whether it is only a line that is drawn with dashes, bars and the like. */
bool record_is_rule(const struct record *record);

MUST_USE bool record_copy(const struct record *record, struct arena *arena, struct record *out);
