#include "validators/sensitive/iban.h"

enum { HEAD = 4, GROUP = 4, CURRENCY = 3, MODULUS = 97 };
enum account { MIXED, DIGITS };

/* Sorted. Knowing where accounts are all digits keeps hexadecimal ids from passing as one. */
static const struct country {
    char code[3];
    uint8_t length;
    enum account account;
} countries[] = {
    {"AD", 24, MIXED},  {"AE", 23, DIGITS}, {"AL", 28, MIXED},  {"AT", 20, DIGITS},
    {"AZ", 28, MIXED},  {"BA", 20, DIGITS}, {"BE", 16, DIGITS}, {"BG", 22, MIXED},
    {"BH", 22, MIXED},  {"BI", 27, DIGITS}, {"BR", 29, MIXED},  {"BY", 28, MIXED},
    {"CH", 21, MIXED},  {"CR", 22, DIGITS}, {"CY", 28, MIXED},  {"CZ", 24, DIGITS},
    {"DE", 22, DIGITS}, {"DJ", 27, DIGITS}, {"DK", 18, DIGITS}, {"DO", 28, MIXED},
    {"EE", 20, DIGITS}, {"EG", 29, DIGITS}, {"ES", 24, DIGITS}, {"FI", 18, DIGITS},
    {"FK", 18, MIXED},  {"FO", 18, DIGITS}, {"FR", 27, MIXED},  {"GB", 22, MIXED},
    {"GE", 22, MIXED},  {"GI", 23, MIXED},  {"GL", 18, DIGITS}, {"GR", 27, MIXED},
    {"GT", 28, MIXED},  {"HN", 28, MIXED},  {"HR", 21, DIGITS}, {"HU", 28, DIGITS},
    {"IE", 22, MIXED},  {"IL", 23, DIGITS}, {"IQ", 23, MIXED},  {"IS", 26, DIGITS},
    {"IT", 27, MIXED},  {"JO", 30, MIXED},  {"KW", 30, MIXED},  {"KZ", 20, MIXED},
    {"LB", 28, MIXED},  {"LC", 32, MIXED},  {"LI", 21, MIXED},  {"LT", 20, DIGITS},
    {"LU", 20, MIXED},  {"LV", 21, MIXED},  {"LY", 25, DIGITS}, {"MC", 27, MIXED},
    {"MD", 24, MIXED},  {"ME", 22, DIGITS}, {"MK", 19, MIXED},  {"MN", 20, DIGITS},
    {"MR", 27, DIGITS}, {"MT", 31, MIXED},  {"MU", 30, MIXED},  {"NI", 28, MIXED},
    {"NL", 18, MIXED},  {"NO", 15, DIGITS}, {"OM", 23, MIXED},  {"PK", 24, MIXED},
    {"PL", 28, DIGITS}, {"PS", 29, MIXED},  {"PT", 25, DIGITS}, {"QA", 29, MIXED},
    {"RO", 24, MIXED},  {"RS", 22, DIGITS}, {"RU", 33, MIXED},  {"SA", 24, MIXED},
    {"SC", 31, MIXED},  {"SD", 18, DIGITS}, {"SE", 24, DIGITS}, {"SI", 19, DIGITS},
    {"SK", 24, DIGITS}, {"SM", 27, MIXED},  {"SO", 23, DIGITS}, {"ST", 25, DIGITS},
    {"SV", 28, MIXED},  {"TL", 23, DIGITS}, {"TN", 24, DIGITS}, {"TR", 26, MIXED},
    {"UA", 29, MIXED},  {"VA", 22, DIGITS}, {"VG", 24, MIXED},  {"XK", 20, DIGITS},
    {"YE", 30, MIXED},
};

static uint8_t upper(uint8_t letter)
{
    return letter & 0xDF;
}

static int compare_codes(const void *code, const void *country)
{
    return memcmp(code, ((const struct country *)country)->code, 2);
}

static unsigned shift_in(unsigned remainder, uint8_t byte)
{
    return (is_digit(byte) ? remainder * 10 + (byte - '0')
                           : remainder * 100 + (upper(byte) - 'A' + 10u)) %
           MODULUS;
}

/* A statement may put the currency straight after the account. */
static bool ends_token(struct slice text, size_t end, const struct country *country)
{
    size_t capitals = 0;

    while (capitals < CURRENCY && is_letter(byte_at(text, end + capitals)) &&
           byte_at(text, end + capitals) <= 'Z')
        capitals++;
    if (capitals == CURRENCY && country->account == DIGITS)
        end += CURRENCY;
    return !is_alphanumeric(byte_at(text, end));
}

static bool is_hex_group(struct slice text, size_t start)
{
    for (size_t at = start; at != start + GROUP; at++)
        if (!is_hex(byte_at(text, at)))
            return false;
    return true;
}

/* Hexadecimal groups, with a hyphen and another such group beside them: a piece of a UUID. */
static bool is_piece_of_id(struct slice text, struct span span, const struct country *country)
{
    for (size_t at = span.start; at < span.end; at++)
        if (is_letter(text.ptr[at]) && !is_hex(text.ptr[at]))
            return false;
    return span.end - span.start > country->length &&
           ((byte_at(text, span.start - 1) == '-' && is_hex_group(text, span.start - 1 - GROUP)) ||
            (byte_at(text, span.end) == '-' && is_hex_group(text, span.end + 1)));
}

/* A narrow cell breaks its line at one of the spaces between groups. */
static bool is_wrap(struct slice text, size_t start, size_t at)
{
    return byte_at(text, at) == '\n' && (at - start) % (GROUP + 1) == GROUP &&
           byte_at(text, start + GROUP) <= ' ';
}

/* The country fixes the length, so words after the number are never taken for part of it. */
static void try_account(struct slice text, size_t start, const struct country *country,
                        const struct sink *sink)
{
    bool (*belongs)(uint8_t) = country->account == DIGITS ? is_digit : is_alphanumeric;
    size_t at = start + HEAD, digits = 0;
    unsigned remainder = 0;

    for (size_t taken = HEAD; taken < country->length; taken++, at++) {
        if (byte_at(text, at) == ' ' || byte_at(text, at) == '-' || is_wrap(text, start, at))
            at++;
        if (!belongs(byte_at(text, at)))
            return;
        digits += is_digit(byte_at(text, at));
        remainder = shift_in(remainder, byte_at(text, at));
    }
    for (size_t i = 0; i < HEAD; i++)
        remainder = shift_in(remainder, byte_at(text, start + i));
    struct span span = {start, at};

    /* Real accounts are at least half digits, and a sentence that starts "FR24 " is not. */
    if (remainder != 1 || 2 * digits + HEAD < country->length)
        return;
    if (ends_token(text, at, country) && !is_piece_of_id(text, span, country))
        sink_add(sink, DETECTOR_IBAN, "an IBAN", text, span);
}

static bool starts_token(struct slice text, size_t start)
{
    struct slice label = SLICE("IBAN");

    return !is_alphanumeric(byte_at(text, start - 1)) ||
           (start >= label.len &&
            slice_equal_nocase(slice_head(slice_skip(text, start - label.len), label.len), label));
}

static void try_country(struct slice text, size_t start, const struct sink *sink)
{
    if (!is_letter(byte_at(text, start)) || !is_digit(byte_at(text, start + 3)) ||
        !starts_token(text, start))
        return;
    const uint8_t code[] = {upper(byte_at(text, start)), upper(byte_at(text, start + 1))};
    const struct country *country =
        bsearch(code, countries, COUNT(countries), sizeof *countries, compare_codes);

    if (country)
        try_account(text, start, country, sink);
}

void iban_search(struct slice text, const struct sink *sink)
{
    enum { SHORTEST = 15 };

    for (size_t start = 0; start + SHORTEST <= text.len; start++)
        if (is_letter(text.ptr[start + 1]) & is_digit(text.ptr[start + 2]))
            try_country(text, start, sink);
}
