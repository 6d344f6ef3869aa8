/* findings.h: saying what is wrong with one file, once for each cause, and without repeating a
 * secret that the file holds. */
#pragma once

#include "common/base/limits.h"
#include "common/wire/reply.h"
#include "validators/table/record.h"

struct findings {
    struct reply *reply;
    const char *rule;
    struct slice file;
    json_t *choices; /* borrowed, for the findings that are added through this; or NULL */
};

struct quote {
    char text[72];
};

/* Untrusted text, for a message. What could be a card number, an IBAN or a credential is cut to
 * its first characters. */
struct quote quote(struct slice text);

/* The cases of one cause. It starts zeroed. */
struct tally {
    uint64_t count;
    uint64_t line;       /* of the first */
    struct quote sample; /* of the first */
};

static inline void tally_add(struct tally *tally, uint64_t line, struct slice text)
{
    if (tally->count++ == 0) {
        tally->line = line;
        tally->sample = quote(text);
    }
}

struct cases {
    char text[64];
};

/* "line 3", or "12 rows, first on line 3". */
struct cases tally_cases(const struct tally *tally);

/* `line` may be 0, and `column` NULL. */
PRINTF(5, 6)
void findings_add(const struct findings *findings, uint64_t line, const char *column,
                  uint64_t count, const char *format, ...);

/* Adds to `*choices`, which starts NULL, one answer that would settle a finding: see struct
 * finding. `field` may be NULL. Takes `value` over. */
PRINTF(5, 6)
void choices_add(json_t **choices, const char *key, const char *field, json_t *value,
                 const char *label, ...);

static inline struct findings findings_offering(const struct findings *findings, json_t *choices)
{
    struct findings out = *findings;

    out.choices = choices;
    return out;
}

/* Adds nothing for FLAW_NONE. */
void findings_add_flaw(const struct findings *findings, struct flaw flaw,
                       const struct limits *limits);

static inline bool findings_are_of_export(const struct findings *findings)
{
    return strcmp(findings->rule, CHECK_INPUT) == 0;
}

/* Says that the check ran to its end. */
void findings_finish(const struct findings *findings);
