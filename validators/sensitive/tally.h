/* tally.h: the hits in one column, text or name, as one finding for each detector.
 *
 * A finding says what was found and where. Of the text it holds at most the last four characters
 * of a card number or an IBAN, which is what a receipt shows. */
#pragma once

#include "validators/sensitive/detectors.h"

/* It starts zeroed. */
struct tally {
    uint64_t line; /* where the text now being searched starts; zero for a name */
    bool is_cell;  /* its line breaks do not count */
    uint64_t seen; /* the detectors that have an entry */
    struct tally_entry {
        const char *what;
        uint64_t line, count;
        char ending[5];
    } entries[SENSITIVE_MAX_DETECTORS];
};

struct sink tally_sink(struct tally *tally);

/* `place` completes "holds": "the file's name", "this column". `column` may be NULL. */
MUST_USE bool tally_report(const struct tally *tally, struct detectors *detectors,
                           struct slice file, const char *column, const char *place,
                           struct reply *reply, struct error *err);
