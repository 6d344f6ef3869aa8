#include "validators/sensitive/card.h"

enum { MAX_DIGITS = 19, GROUP = 4, PAIR = 2 * GROUP + 1, MAX_GROUPS = 5 };

#define LENGTH(n) (1u << (n))
#define FROM_16 (LENGTH(16) | LENGTH(17) | LENGTH(18) | LENGTH(19))
#define FROM_13 (LENGTH(13) | LENGTH(14) | LENGTH(15) | FROM_16)
#define ISSUER(name) "a card number (" name ")"

/* By the first four digits. */
static const struct issuer {
    unsigned first, last, lengths;
    const char *what;
} issuers[] = {
    {2200, 2204, FROM_16, ISSUER("Mir")},
    {2221, 2720, LENGTH(16), ISSUER("Mastercard")},
    {3000, 3059, LENGTH(14) | LENGTH(16), ISSUER("Diners Club")},
    {3095, 3095, LENGTH(14) | LENGTH(16), ISSUER("Diners Club")},
    {3400, 3499, LENGTH(15), ISSUER("American Express")},
    {3528, 3589, FROM_16, ISSUER("JCB")},
    {3600, 3699, LENGTH(14) | LENGTH(16), ISSUER("Diners Club")},
    {3700, 3799, LENGTH(15), ISSUER("American Express")},
    {3800, 3999, LENGTH(14) | LENGTH(16), ISSUER("Diners Club")},
    {4000, 4999, LENGTH(13) | LENGTH(16) | LENGTH(19), ISSUER("Visa")},
    {5018, 5018, FROM_13, ISSUER("Maestro")},
    {5019, 5019, LENGTH(16), ISSUER("Dankort")},
    {5020, 5020, FROM_13, ISSUER("Maestro")},
    {5038, 5038, FROM_13, ISSUER("Maestro")},
    {5080, 5089, LENGTH(16), ISSUER("RuPay")},
    {5100, 5599, LENGTH(16), ISSUER("Mastercard")},
    {5893, 5893, FROM_13, ISSUER("Maestro")},
    {6011, 6011, FROM_16, ISSUER("Discover")},
    {6060, 6089, LENGTH(16), ISSUER("RuPay")},
    {6200, 6299, FROM_16, ISSUER("UnionPay")},
    {6304, 6304, FROM_13, ISSUER("Maestro")},
    {6440, 6599, FROM_16, ISSUER("Discover")},
    {6759, 6759, FROM_13, ISSUER("Maestro")},
    {6761, 6763, FROM_13, ISSUER("Maestro")},
    {8100, 8171, FROM_16, ISSUER("UnionPay")},
    {9792, 9792, LENGTH(16), ISSUER("Troy")},
};

/* The ways that people group the digits, longest first. */
static const uint8_t layouts[][MAX_GROUPS + 1] = {
    {4, 4, 4, 4, 3}, {4, 4, 4, 4}, {4, 6, 5}, {4, 6, 4},
    {4, 4, 4, 3},    {4, 4, 4, 2}, {4, 4, 5}, {4, 4, 4, 1},
};

struct number {
    uint8_t digits[MAX_DIGITS];
    size_t count;
};

static size_t digits_from(struct slice text, size_t position, size_t most)
{
    size_t count = 0;

    while (count < most && is_digit(byte_at(text, position + count)))
        count++;
    return count;
}

static void append(struct number *number, struct slice text, size_t position, size_t count)
{
    for (size_t i = 0; i < count; i++)
        number->digits[number->count++] = (uint8_t)(byte_at(text, position + i) - '0');
}

static bool passes_luhn(const struct number *number)
{
    static const uint8_t doubled[] = {0, 2, 4, 6, 8, 1, 3, 5, 7, 9};
    unsigned sum = 0;

    for (size_t i = 0; i < number->count; i++)
        sum += (number->count - i) % 2 ? number->digits[i] : doubled[number->digits[i]];
    return sum % 10 == 0;
}

/* Retail barcodes from Germany and Japan start with 4, like the long-retired 13-digit Visa. */
static bool is_barcode(const struct number *number)
{
    unsigned sum = 0;

    for (size_t i = 0; i < number->count; i++)
        sum += number->digits[i] * (i % 2 ? 3u : 1u);
    return number->count == 13 && sum % 10 == 0;
}

static const struct issuer *issuer_of(const struct number *number)
{
    const uint8_t *d = number->digits;
    unsigned prefix = d[0] * 1000u + d[1] * 100u + d[2] * 10u + d[3];

    for (const struct issuer *issuer = issuers; issuer < issuers + COUNT(issuers); issuer++)
        if (prefix >= issuer->first && prefix <= issuer->last)
            return issuer->lengths & LENGTH(number->count) ? issuer : NULL;
    return NULL;
}

/* A fraction makes the digits an amount, unless it is zero: that is a card stored as a float. */
static bool is_whole_token(struct slice text, struct span span)
{
    uint8_t before = byte_at(text, span.start - 1);
    size_t after = span.end;

    if (is_letter(before) || (before == '.' && is_digit(byte_at(text, span.start - 2))))
        return false;
    if (byte_at(text, after) != '.')
        return !is_alphanumeric(byte_at(text, after));
    for (after++; byte_at(text, after) == '0';)
        after++;
    return !is_digit(byte_at(text, after));
}

static bool report(struct slice text, struct span span, const struct number *number,
                   const struct sink *sink)
{
    const struct issuer *issuer = issuer_of(number);

    if (!issuer || !passes_luhn(number) || is_barcode(number) || !is_whole_token(text, span))
        return false;
    sink_add(sink, DETECTOR_CARD, issuer->what, text, span);
    return true;
}

/* Four digits on their own: not the year of a date, nor the start of an amount or a longer id. */
static bool is_lone_group(struct slice text, size_t start)
{
    const size_t edges[][2] = {{start - 1, start - 2}, {start + GROUP, start + GROUP + 1}};

    for (size_t i = 0; i < COUNT(edges); i++) {
        uint8_t next = byte_at(text, edges[i][0]);

        if (is_digit(next) ||
            ((next == '/' || next == '.' || next == '-') && is_digit(byte_at(text, edges[i][1]))))
            return false;
    }
    return start < text.len && digits_from(text, start, GROUP) == GROUP;
}

/* Whether the number goes on past `edge`. Across a space, most digits are something else, such as
 * an expiry date or a security code. */
static bool has_group_beside(struct slice text, size_t edge, bool is_before, uint8_t separator)
{
    if (byte_at(text, is_before ? edge - 1 : edge) != separator)
        return false;
    return separator == ' ' ? is_lone_group(text, is_before ? edge - 1 - GROUP : edge + 1)
                            : is_digit(byte_at(text, is_before ? edge - 2 : edge + 1));
}

static bool is_line_of_two_groups(struct slice text, size_t start)
{
    return byte_at(text, start - 1) <= '\n' && is_lone_group(text, start) &&
           is_lone_group(text, start + GROUP + 1) && byte_at(text, start + PAIR) <= '\n';
}

/* A narrow cell breaks its line at one of the spaces. A table of two columns has more lines. */
static bool is_in_column(struct slice text, struct span span)
{
    return is_line_of_two_groups(text, span.start - 1 - PAIR) ||
           is_line_of_two_groups(text, span.end + 1);
}

static bool try_layout(struct slice text, size_t start, uint8_t separator, const uint8_t *layout,
                       const struct sink *sink)
{
    struct span span = {start, start};
    struct number number = {0};
    size_t wrap = 0; /* the digits before it */

    for (; *layout; layout++) {
        uint8_t gap = number.count ? byte_at(text, span.end++) : separator;

        if (gap != separator && (gap != '\n' || separator != ' ' || wrap))
            return false;
        wrap = gap == separator ? wrap : number.count;
        if (digits_from(text, span.end, *layout + 1u) != *layout)
            return false;
        append(&number, text, span.end, *layout);
        span.end += *layout;
    }
    if (has_group_beside(text, span.end, false, separator) ||
        (2 * wrap == number.count && is_in_column(text, span)))
        return false;
    return report(text, span, &number, sink);
}

static void try_groups(struct slice text, size_t start, const struct sink *sink)
{
    uint8_t separator = byte_at(text, start + GROUP);

    separator = separator == '\n' ? ' ' : separator;
    if ((separator != ' ' && separator != '-' && separator != '.' && separator != '_') ||
        digits_from(text, start + GROUP + 1, GROUP) != GROUP ||
        has_group_beside(text, start, true, separator))
        return;
    for (size_t i = 0; i < COUNT(layouts); i++)
        if (try_layout(text, start, separator, layouts[i], sink))
            return;
}

void card_search(struct slice text, const struct sink *sink)
{
    /* A card starts with at least GROUP digits, so looking at every GROUP-th byte misses none. */
    for (size_t at = GROUP - 1; at < text.len; at += GROUP) {
        size_t start = at;

        if (!is_digit(text.ptr[at]))
            continue;
        while (is_digit(byte_at(text, start - 1)))
            start--;
        at += digits_from(text, at, SIZE_MAX);
        if (at - start == GROUP) {
            try_groups(text, start, sink);
        } else if (at - start >= CARD_MIN_DIGITS && at - start <= MAX_DIGITS) {
            struct number number = {0};

            append(&number, text, start, at - start);
            report(text, (struct span){start, at}, &number, sink);
        }
    }
}
