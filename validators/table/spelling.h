/* spelling.h: numbers and dates as people and spreadsheets write them, put in the standard way.
 *
 * Untrusted text can have several readings: 1.250 has two, and so has 01/02/2026. Nothing here
 * chooses between them. */
#pragma once

#include "common/policy/schema.h"
#include "validators/table/currency.h"

enum { READING_POINT = 1, READING_COMMA = 2 };                                   /* numbers */
enum { READING_DAY_FIRST = 1, READING_MONTH_FIRST = 2, READING_YEAR_FIRST = 4 }; /* dates */
enum { ALL_READINGS = 7 };

/* What had to be understood to read a value. Each one is reported. */
enum habit {
    HABIT_DECIMAL_COMMA = 1 << 0,
    HABIT_GROUPING = 1 << 1,
    HABIT_CURRENCY = 1 << 2,
    HABIT_PARENTHESES = 1 << 3,
    HABIT_TRAILING_MINUS = 1 << 4,
    HABIT_DASH = 1 << 5,
    HABIT_CREDIT = 1 << 6,
    HABIT_DEBIT = 1 << 7,
    HABIT_DASH_FOR_ZERO = 1 << 8,
    HABIT_EXPONENT = 1 << 9,
    HABIT_DAY_FIRST = 1 << 10,
    HABIT_MONTH_FIRST = 1 << 11,
    HABIT_YEAR_FIRST = 1 << 12,
    HABIT_MONTH_NAME = 1 << 13,
    HABIT_SHORT_YEAR = 1 << 14,
    HABIT_TIME_DROPPED = 1 << 15,
    HABIT_TWELVE_HOURS = 1 << 16,
    HABIT_YES_NO = 1 << 17,
    HABIT_PADDING = 1 << 18,
    HABIT_TEXT_MARK = 1 << 19,
    HABIT_DASH_FOR_CENTS = 1 << 20,
    HABIT_FORMAT_MINUS = 1 << 21,
};

/* The formats of a number in an export, which say what CR and DR mean. */
#define FORMAT_CREDIT_NEGATIVE "credit-negative"
#define FORMAT_DEBIT_NEGATIVE "debit-negative"

struct spelling {
    uint8_t bytes[96];
    size_t len;
    unsigned habits;
    struct currency currency;
};

static inline struct slice spelling_text(const struct spelling *spelling)
{
    return slice_of(spelling->bytes, spelling->len);
}

struct readings {
    unsigned valid;        /* those under which the text means something */
    bool differ;           /* they do not all mean the same */
    struct spelling first; /* under the lowest of them */
};

/* Tries each reading in `open` on a number, an integer or a calendar type. */
void respell(const struct field *field, struct slice text, unsigned open, struct readings *out);

/* Whether the text is a number, or a date, under some reading. */
bool spelling_could_be(enum field_type type, struct slice text);

/* The strptime pattern that gives `text` this reading. False if none does. */
MUST_USE bool spelling_date_pattern(const struct field *field, struct slice text, unsigned reading,
                                    struct buffer *out);

/* A workbook's stored number, with the sign and the currency that its format shows. */
MUST_USE bool respell_shown(const struct field *field, struct slice stored,
                            const struct shown *shown, struct spelling *out);

/* These try one reading. */
MUST_USE bool respell_amount(const struct field *field, struct slice text, unsigned reading,
                             struct spelling *out);
MUST_USE bool respell_date(const struct field *field, struct slice text, unsigned reading,
                           struct spelling *out);

/* Only changes the separators of a number. `groups` ends with NULL. */
MUST_USE bool respell_separators(struct slice text, const char *decimal, const char *const *groups,
                                 struct spelling *out);
