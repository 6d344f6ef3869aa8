/* Signs, currencies and separators. */
#include "common/base/names.h"
#include "common/base/scan.h"
#include "validators/table/spelling.h"

/* The minus sign, and the en dash and full-width hyphen that stand in for it. */
static const char *const dashes[] = {"\u2212", "\u2013", "\uFF0D", NULL};

#define SPACE_GROUPS " ", "\u00A0", "\u202F", "\u2009", "'", "\u2019"

typedef bool strip_fn(struct slice *text, struct slice edge);

static bool spelling_add(struct spelling *spelling, struct slice bytes)
{
    if (bytes.len > sizeof spelling->bytes - spelling->len)
        return false;
    if (bytes.len)
        memcpy(spelling->bytes + spelling->len, bytes.ptr, bytes.len);
    spelling->len += bytes.len;
    return true;
}

static const char *strip_any(struct slice *text, strip_fn *strip, const char *const *words)
{
    for (; *words; words++)
        if (strip(text, slice_text(*words)))
            return *words;
    return NULL;
}

/* Groups of three, or the Indian 12,34,567, with one separator throughout. */
static bool add_whole(struct slice *text, const char *const *groups, struct spelling *out)
{
    struct slice first = scan_while(text, is_digit), digits;
    const char *group = strip_any(text, slice_strip_prefix, groups);
    bool pairs = false;

    if (!spelling_add(out, first))
        return false;
    if (!group)
        return true;
    if (first.len == 0 || first.len > 3 || first.ptr[0] == '0')
        return false;
    out->habits |= HABIT_GROUPING;
    for (size_t count = 0;; count++) {
        if (!spelling_add(out, digits = scan_while(text, is_digit)))
            return false;
        if (!slice_strip_prefix(text, slice_text(group)))
            return digits.len == 3;
        if (count == 0)
            pairs = digits.len == 2 && first.len <= 2;
        if (digits.len != (pairs ? 2 : 3))
            return false;
    }
}

static bool add_exponent(struct slice text, struct spelling *out)
{
    struct slice rest = text;

    if (!scan_byte(&rest, 'e') && !scan_byte(&rest, 'E'))
        return false;
    scan_sign(&rest);
    out->habits |= HABIT_EXPONENT;
    return scan_while(&rest, is_digit).len && rest.len == 0 && spelling_add(out, text);
}

static bool add_digits(struct slice text, const char *decimal, const char *const *groups,
                       struct spelling *out)
{
    size_t start = out->len;

    if (!add_whole(&text, groups, out))
        return false;
    if (slice_strip_prefix(&text, slice_text(decimal))) {
        struct slice fraction = scan_while(&text, is_digit);

        if (fraction.len && (!spelling_add(out, SLICE(".")) || !spelling_add(out, fraction)))
            return false;
    }
    return out->len > start && (text.len == 0 || add_exponent(text, out));
}

bool respell_separators(struct slice text, const char *decimal, const char *const *groups,
                        struct spelling *out)
{
    *out = (struct spelling){0};
    if (scan_sign(&text))
        out->bytes[out->len++] = '-';
    return add_digits(text, decimal, groups, out);
}

/* The digits of an amount, and what has been found around them. */
struct amount {
    struct slice text;
    unsigned signs; /* more than one is no number */
    bool negative;
};

static bool found_sign(struct amount *amount, bool negative, unsigned habit, struct spelling *out)
{
    amount->signs++;
    amount->negative = negative;
    out->habits |= habit;
    return true;
}

static bool debit_is_negative(const struct field *field)
{
    return field->format && strcmp(field->format, FORMAT_DEBIT_NEGATIVE) == 0;
}

/* The currency comes first, since IDR and SCR are currencies. */
static bool peel_edge(const struct field *field, struct amount *amount, bool at_end,
                      struct spelling *out)
{
    strip_fn *strip = at_end ? slice_strip_suffix : slice_strip_prefix;
    unsigned habit = at_end ? HABIT_TRAILING_MINUS : 0;

    if (strip(&amount->text, SLICE("-")))
        return found_sign(amount, true, habit, out);
    if (strip(&amount->text, SLICE("+")))
        return found_sign(amount, false, 0, out);
    if (strip_any(&amount->text, strip, dashes))
        return found_sign(amount, true, habit | HABIT_DASH, out);
    if (!out->currency.text[0] && currency_strip(&amount->text, at_end, &out->currency)) {
        out->habits |= HABIT_CURRENCY;
        return true;
    }
    if (strip_any(&amount->text, strip, NAMES("CR", "Cr.", "Cr", "cr")))
        return found_sign(amount, !debit_is_negative(field), HABIT_CREDIT, out);
    return strip_any(&amount->text, strip, NAMES("DR", "Dr.", "Dr", "dr")) &&
           found_sign(amount, debit_is_negative(field), HABIT_DEBIT, out);
}

/* In 250,- and 80.– the dashes stand for no cents. The separator stays, to be checked. */
static bool peel_cents(struct amount *amount, struct spelling *out)
{
    struct slice rest = amount->text;

    for (int i = 0; i < 2; i++)
        if (!strip_any(&rest, slice_strip_suffix, dashes))
            strip_any(&rest, slice_strip_suffix, NAMES("-", "=", "\u2014"));
    if (rest.len == amount->text.len || rest.len < 2 || !strchr(".,", rest.ptr[rest.len - 1]) ||
        !is_digit(rest.ptr[rest.len - 2]))
        return false;
    amount->text = rest;
    out->habits |= HABIT_DASH_FOR_CENTS;
    return true;
}

/* Removes one sign, currency or pair of parentheses. False if there is none. */
static bool peel(const struct field *field, struct amount *amount, struct spelling *out)
{
    struct slice *text = &amount->text, inner = *text;

    if (text->len == 0)
        return false;
    if (scan_byte(&inner, '(') && slice_strip_suffix(&inner, SLICE(")"))) {
        *text = inner;
        return found_sign(amount, true, HABIT_PARENTHESES, out);
    }
    if (!is_digit(text->ptr[0]) && peel_edge(field, amount, false, out))
        return true;
    return !is_digit(text->ptr[text->len - 1]) &&
           (peel_cents(amount, out) || peel_edge(field, amount, true, out));
}

bool respell_shown(const struct field *field, struct slice stored, const struct shown *shown,
                   struct spelling *out)
{
    static const unsigned habits[] = {[SHOWN_CREDIT] = HABIT_CREDIT,
                                      [SHOWN_DEBIT] = HABIT_DEBIT,
                                      [SHOWN_MINUS] = HABIT_FORMAT_MINUS,
                                      [SHOWN_PLUS] = HABIT_FORMAT_MINUS};

    *out = (struct spelling){.habits = habits[shown->sign], .currency = shown->currency};
    out->habits |= shown->currency.text[0] ? HABIT_CURRENCY : 0;
    if (shown->sign && scan_byte(&stored, '-') && !shown->hides_minus)
        return false;
    if (shown->sign == SHOWN_MINUS ||
        shown->sign == (debit_is_negative(field) ? SHOWN_DEBIT : SHOWN_CREDIT))
        out->bytes[out->len++] = '-';
    return spelling_add(out, stored);
}

bool respell_amount(const struct field *field, struct slice text, unsigned reading,
                    struct spelling *out)
{
    const char *decimal = reading == READING_COMMA ? "," : ".";
    struct amount amount = {.text = text};

    if (reading > READING_COMMA)
        return false;
    if (field->decimal_char)
        decimal = field->decimal_char;
    *out = (struct spelling){0};
    while (amount.signs < 2 && peel(field, &amount, out))
        amount.text = cell_trim(amount.text);
    if (amount.signs > 1)
        return false;
    if (amount.text.len == 0 && amount.negative &&
        out->currency.text[0]) { /* the accounting format */
        out->habits = HABIT_CURRENCY | HABIT_DASH_FOR_ZERO;
        return spelling_add(out, SLICE("0"));
    }
    /* Fr. –.50 is fifty centimes, and -.50 is minus a half. */
    if (out->habits & (HABIT_DASH | HABIT_CURRENCY) && amount.negative &&
        !(out->habits & HABIT_PARENTHESES) && slice_starts_with(amount.text, slice_text(decimal)))
        return false;
    if (amount.negative)
        out->bytes[out->len++] = '-';
    return add_digits(amount.text, decimal,
                      field->group_char ? NAMES(field->group_char)
                                        : NAMES(decimal[0] == ',' ? "." : ",", SPACE_GROUPS),
                      out);
}
