/* inference.h: reading one column of an export forgivingly, with each convention decided over the
 * whole column.
 *
 * Every value rules out the readings under which it means nothing. One that is still ambiguous is
 * taken in the first open reading for now. If a later value then rules a reading out, the column
 * must be read again; if none does, the ambiguity is a fault. */
#pragma once

#include "validators/table/column.h"

struct inference {
    unsigned open; /* the readings that every value so far allows */
    bool stale;    /* a reading was ruled out after an ambiguous value */
    unsigned habits;
    struct currency currency; /* of the last value that had one */
    uint8_t point;            /* of a plain number, once that is settled; else 0 */
    bool has_unmarked;
    struct tally ambiguous, marked; /* `marked` is with CR or DR */
    char patterns[3][40]; /* of the first ambiguous date, in each order; empty if none fits */
    struct range {
        int least, most;
    } leading, trailing; /* the outer numbers of dates like 26/03/04 */
};

/* `open` is ALL_READINGS, or what an earlier pass left. */
struct inference inference_begin(const struct field *field, unsigned open);

struct slice inference_unwrap_slowly(struct inference *inference, struct slice text);

/* Whether the text is not empty, and plainly has nothing to be unwrapped. */
static inline bool inference_is_bare(struct slice text)
{
    return text.len && (int8_t)text.ptr[0] > '\'' && text.ptr[0] != '=' &&
           (text.len < sizeof "1.2E+1" || text.ptr[1] != '.') &&
           (int8_t)text.ptr[text.len - 1] > ' ';
}

/* Removes padding, and the marks that keep a spreadsheet from converting text. */
static inline struct slice inference_unwrap(struct inference *inference, struct slice text)
{
    return !text.len || inference_is_bare(text) ? text : inference_unwrap_slowly(inference, text);
}

/* `text` is unwrapped and not missing. `native` says that it is in the standard spelling. */
enum cause inference_read(struct inference *inference, struct column *column, struct slice text,
                          bool native, uint64_t line, struct cell *out);

/* The same for a cell with its note. It leaves the caller to compare currencies, if that first
 * empties `currency`. */
enum cause inference_read_shown(struct inference *inference, struct column *column,
                                struct slice text, struct cell_note note, uint64_t line,
                                struct cell *out);

/* After the last row: rules out what only the whole column can. */
void inference_end(struct inference *inference, const struct field *field);

/* After the last row: moves what stayed ambiguous to the column's faults. False if there is any. */
bool inference_settle(struct inference *inference, struct column *column);

/* Gives notice of the column's habits. */
void inference_explain(const struct inference *inference, const struct field *field,
                       const struct findings *findings);
