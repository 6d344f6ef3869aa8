/* cause.h: what can be wrong with one cell. Cells with the same cause share a finding. */
#pragma once

enum cause {
    CAUSE_NONE,
    CAUSE_TYPE,
    CAUSE_NULL_WORD, /* not of the type, and spelled like NaN or None */
    CAUSE_REPR,      /* not of the type, and spelled like Decimal('1.5') */
    CAUSE_DAY_COUNT, /* not a date, and spelled like a spreadsheet's 46279 */
    CAUSE_DECIMALS,
    CAUSE_TOO_LARGE,
    CAUSE_REQUIRED,
    CAUSE_TOO_SHORT,
    CAUSE_TOO_LONG,
    CAUSE_BELOW,
    CAUSE_ABOVE,
    CAUSE_PATTERN,
    CAUSE_CHOICE,
    /* Only in an export. */
    CAUSE_AMBIGUOUS,
    CAUSE_CONFLICT,
    CAUSE_CURRENCY,
    CAUSE_DEBIT,
    CAUSE_TWO_SIGNS,
    CAUSE_MERGED,
    CAUSE_COUNT,
};
