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
    const char *currency;
    uint8_t point; /* of a plain number, once that is settled; else 0 */
    bool has_unmarked;
    struct tally ambiguous, marked; /* `marked` is with CR or DR */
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

/* After the last row: moves what stayed ambiguous to the column's faults. False if there is any. */
bool inference_settle(const struct inference *inference, struct column *column);

/* Gives notice of the column's habits. */
void inference_explain(const struct inference *inference, const struct field *field,
                       const struct findings *findings);
