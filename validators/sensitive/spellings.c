/* Words end at any mark but a point between digits, so a space stands here for all the others. */
#include "validators/sensitive/spellings.h"

#include <stdio.h>

enum { THOUSAND_DIGITS = 3, SPELLING_BYTES = 64 };

static const struct marks {
    const char *group, *decimal;
} notations[] = {{"", "."}, {" ", "."}, {".", " "}, {" ", " "}, {"", " "}};

static bool add_notation(struct values *values, struct slice whole, struct slice fraction,
                         struct marks marks, const char *what, struct error *err)
{
    AUTO_BUFFER struct buffer text = buffer_new(SPELLING_BYTES);
    bool is_plain = !marks.group[0] && marks.decimal[0] == '.';

    for (size_t i = 0; i < whole.len; i++) {
        buffer_add_text(&text, i && (whole.len - i) % THOUSAND_DIGITS == 0 ? marks.group : "");
        buffer_add_byte(&text, whole.ptr[i]);
    }
    buffer_add_text(&text, fraction.len ? marks.decimal : "");
    buffer_add(&text, fraction);
    return buffer_ok(&text, err) &&
           (is_plain ? values_add : values_add_exactly)(values, buffer_slice(&text), what, err);
}

bool spellings_add_amount(struct values *values, struct slice amount, const char *what,
                          struct error *err)
{
    struct slice whole, fraction = amount;

    slice_split(&fraction, '.', &whole);
    if (whole.len > THOUSAND_DIGITS)
        slice_strip_prefix(&whole, SLICE("-"));
    /* 12,50 would be found in every time of day and every list. */
    size_t count = whole.len > THOUSAND_DIGITS ? COUNT(notations) : 1;

    /* 5200.00 is also written 5200.0 and 5200. */
    do {
        for (size_t i = 0; i < count; i++)
            if (!add_notation(values, whole, fraction, notations[i], what, err))
                return false;
    } while (slice_strip_suffix(&fraction, SLICE("0")));
    return true;
}

static bool add_day_and_month(struct values *values, struct slice first, struct slice second,
                              struct slice year, const char *what, struct error *err)
{
    char text[SPELLING_BYTES];

    for (const char *mark = " ."; *mark; mark++) {
        snprintf(text, sizeof text, "%.*s%c%.*s%c%.*s", SLICE_ARGS(first), *mark,
                 SLICE_ARGS(second), *mark, SLICE_ARGS(year));
        if (!values_add_exactly(values, slice_text(text), what, err))
            return false;
    }
    return true;
}

bool spellings_add_date(struct values *values, struct slice date, const char *what,
                        struct error *err)
{
    struct slice year, month, day = date;

    if (!slice_split(&day, '-', &year) || !slice_split(&day, '-', &month))
        return true;
    for (bool has_zeros = true; has_zeros;) {
        if (!add_day_and_month(values, day, month, year, what, err) ||
            !add_day_and_month(values, month, day, year, what, err))
            return false;
        has_zeros = slice_strip_prefix(&day, SLICE("0"));
        has_zeros |= slice_strip_prefix(&month, SLICE("0"));
    }
    return true;
}
