/* rule_check.h: one rule being tried, and how its faults become findings.
 *
 * All the rows with one fault make one finding: their number, the first of them, and the likely
 * fix. A value reaches a finding only through the quote functions here. */
#pragma once

#include "validators/rules/scan.h"

struct rule_check {
    struct evidence *evidence;
    struct reply *reply;
    const char *name;
    enum action action;
};

struct phrase {
    char text[600];
};

PRINTF(1, 2) struct phrase phrase_of(const char *format, ...);

/* "A-17", 12.50 or (empty); or (withheld) where the evidence is discreet. Of a value that
 * could be a secret, only the ends are shown. */
struct phrase quote_cell(const struct rule_check *check, const struct field *field,
                         const struct cell *cell);
/* region "north", year 2026. Empty where the evidence is discreet. */
struct phrase quote_key(const struct rule_check *check, struct keyed_table source,
                        struct slice key);

/* Starts zeroed. */
struct fault {
    uint64_t count;
    struct position first;
    struct phrase example;
};

/* Counts a row. True for the first, whose example the caller then fills in. */
bool fault_count(struct fault *fault, struct slice file, uint64_t line);
/* Counts a row, with its key as the example. */
void fault_count_key(struct fault *fault, const struct rule_check *check, struct keyed_table source,
                     const struct row *row);

struct wording {
    const char *what;   /* follows "3 rows" */
    const char *advice; /* a sentence, or NULL */
    const char *column; /* or NULL */
};

/* Does nothing if no row was counted. */
void fault_report(const struct rule_check *check, const struct fault *fault,
                  struct wording wording);

/* The data leaves the rule with no answer. That rejects, whatever the rule's own action is. */
void rule_check_abandon(const struct rule_check *check, struct slice file, uint64_t line,
                        const char *reason);

#define REASON_OVERFLOW "an amount is too large to add up exactly in 64 bits"
