/* Signs, currencies and separators. */
#include "common/base/names.h"
#include "common/base/scan.h"
#include "validators/table/record.h"
#include "validators/table/spelling.h"

/* Where one begins or ends another, the longer comes first. */
static const char *const currencies[] = {
    "US$", "CA$", "AU$", "NZ$", "HK$", "R$",  "A$",  "C$",  "S$",  "$",   "£",   "€",   "¥",
    "￥",  "₹",   "₩",   "₽", "₺",   "₪",   "₫",   "₦",   "₱",   "₴",   "฿",   "円",  "元",
    "zł",  "Kč",  "kr.", "kr",  "Fr.", "Ft",  "Rs.", "Rs",  "AED", "AUD", "BRL", "CAD", "CHF",
    "CNY", "CZK", "DKK", "EUR", "GBP", "HKD", "HUF", "ILS", "INR", "JPY", "KRW", "MXN", "NOK",
    "NZD", "PLN", "RON", "SAR", "SEK", "SGD", "THB", "TRY", "USD", "ZAR", NULL,
};

/* The minus sign, and the en dash and full-width hyphen that stand in for it. */
static const char *const dashes[] = {"\u2212", "\u2013", "\uFF0D", NULL};

#define SPACE_GROUPS " ", "\u00A0", "\u202F", "\u2009", "'", "\u2019"

typedef bool strip_fn(struct slice *text, struct slice edge);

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

static bool peel_edge(struct amount *amount, strip_fn *strip, unsigned habit, struct spelling *out)
{
    if (strip(&amount->text, SLICE("-")))
        return found_sign(amount, true, habit, out);
    if (strip(&amount->text, SLICE("+")))
        return found_sign(amount, false, 0, out);
    if (strip_any(&amount->text, strip, dashes))
        return found_sign(amount, true, habit | HABIT_DASH, out);
    if (out->currency || !(out->currency = strip_any(&amount->text, strip, currencies)))
        return false;
    out->habits |= HABIT_CURRENCY;
    return true;
}

/* Removes one sign, currency or pair of parentheses. False if there is none. */
static bool peel(const struct field *field, struct amount *amount, struct spelling *out)
{
    struct slice *text = &amount->text, inner = *text;
    bool debit_negative = field->format && strcmp(field->format, FORMAT_DEBIT_NEGATIVE) == 0;

    if (text->len == 0)
        return false;
    if (scan_byte(&inner, '(') && slice_strip_suffix(&inner, SLICE(")"))) {
        *text = inner;
        return found_sign(amount, true, HABIT_PARENTHESES, out);
    }
    if (!is_digit(text->ptr[0]) && peel_edge(amount, slice_strip_prefix, 0, out))
        return true;
    if (is_digit(text->ptr[text->len - 1]))
        return false;
    if (strip_any(text, slice_strip_suffix, NAMES("CR", "Cr", "cr")))
        return found_sign(amount, !debit_negative, HABIT_CREDIT, out);
    if (strip_any(text, slice_strip_suffix, NAMES("DR", "Dr", "dr")))
        return found_sign(amount, debit_negative, HABIT_DEBIT, out);
    return peel_edge(amount, slice_strip_suffix, HABIT_TRAILING_MINUS, out);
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
    if (amount.text.len == 0 && amount.negative && out->currency) { /* the accounting format */
        out->habits = HABIT_CURRENCY | HABIT_DASH_FOR_ZERO;
        return spelling_add(out, SLICE("0"));
    }
    if (amount.negative)
        out->bytes[out->len++] = '-';
    return add_digits(amount.text, decimal,
                      field->group_char ? NAMES(field->group_char)
                                        : NAMES(decimal[0] == ',' ? "." : ",", SPACE_GROUPS),
                      out);
}
