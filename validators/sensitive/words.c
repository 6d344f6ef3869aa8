#include "validators/sensitive/words.h"

#include <utf8proc.h>

#include "common/base/utf8.h"

enum kind { GAP, LETTER, DIGIT, IDEOGRAPH };
enum { DOTLESS_I = 0x131, DOT_ABOVE = 0x307, MAX_FOLDED = 8 };
enum { SHORTEST_ID = 16, FEWEST_CHANGES = 4 };

#define HASH_START UINT64_C(0xCBF29CE484222325)

static uint64_t hash_more(uint64_t hash, uint32_t code)
{
    hash = (hash ^ code) * UINT64_C(0x9E3779B97F4A7C15);
    return hash ^ (hash >> 32);
}

/* Turkish pairs I with a dotless i, and i with a dotted I, so all four count as one letter. */
static uint64_t hash_caseless(uint64_t hash, uint32_t code)
{
    int32_t parts[MAX_FOLDED];

    if (code < 0x80)
        return hash_more(hash, is_letter((uint8_t)code) ? code | 0x20u : code);
    utf8proc_ssize_t count = utf8proc_decompose_char((int32_t)code, parts, MAX_FOLDED,
                                                     UTF8PROC_CASEFOLD | UTF8PROC_DECOMPOSE, NULL);

    for (utf8proc_ssize_t i = 0; i < count && i < MAX_FOLDED; i++)
        if (parts[i] != DOT_ABOVE)
            hash = hash_more(hash, parts[i] == DOTLESS_I ? 'i' : (uint32_t)parts[i]);
    return hash;
}

/* The wide scripts of East Asia; Thai, Lao, Tibetan and Myanmar; and Khmer. */
static bool is_written_without_spaces(uint32_t code)
{
    return utf8proc_charwidth((int32_t)code) == 2 || (code >= 0xE00 && code <= 0x109F) ||
           (code >= 0x1780 && code <= 0x17FF);
}

static enum kind kind_of_wide(uint32_t code)
{
    utf8proc_category_t category = utf8proc_category((int32_t)code);

    /* Letters and marks come first among the categories, after what is not yet assigned. */
    if (category > UTF8PROC_CATEGORY_NL)
        return GAP;
    return is_written_without_spaces(code) ? IDEOGRAPH : LETTER;
}

struct character {
    enum kind kind;
    uint32_t code;
    size_t end;
};

static inline struct character character_at(struct slice text, size_t at)
{
    uint8_t byte = byte_at(text, at);
    uint32_t code;

    if (is_letter(byte))
        return (struct character){LETTER, byte, at + 1};
    if (is_digit(byte))
        return (struct character){DIGIT, byte, at + 1};
    if (byte == '.' && is_digit(byte_at(text, at - 1)) && is_digit(byte_at(text, at + 1)))
        return (struct character){DIGIT, byte, at + 1};
    struct slice rest = slice_skip(text, at);

    if (byte < 0x80 || !utf8_take(&rest, &code))
        return (struct character){GAP, byte, at + 1};
    return (struct character){kind_of_wide(code), code, text.len - rest.len};
}

static size_t uuid_end(struct slice text, size_t at)
{
    static const uint8_t groups[] = {8, 4, 4, 4, 12};

    for (size_t i = 0; i < COUNT(groups); at += groups[i++]) {
        if (i && byte_at(text, at) != '-' && byte_at(text, at) != '_')
            return 0;
        at += i > 0;
        if (hex_digits_from(text, at) != groups[i])
            return 0;
    }
    return at;
}

/* An account's number with a letter or two before it is no digest. */
static size_t digest_end(struct slice text, size_t start)
{
    size_t len = hex_digits_from(text, start), changes = 0;

    for (size_t at = start + 1; len >= SHORTEST_ID && at < start + len; at++)
        changes += is_digit(text.ptr[at]) != is_digit(text.ptr[at - 1]);
    return changes >= FEWEST_CHANGES ? start + len : 0;
}

/* Whether a UUID or a digest starts here, perhaps after "0x". */
static bool take_id(struct slice text, size_t start, struct word *out)
{
    uint8_t before = byte_at(text, start - 1);

    if (!is_hex(byte_at(text, start + 7)) || (is_alphanumeric(before) && before != 'x'))
        return false;
    size_t end = uuid_end(text, start);

    end = end ? end : digest_end(text, start);
    if (!end)
        return false;
    *out = (struct word){HASH_START, {start, end}};
    for (size_t at = start; at < end; at++)
        if (is_hex(text.ptr[at]))
            out->hash = hash_caseless(out->hash, text.ptr[at]);
    return true;
}

bool word_next(struct slice text, size_t from, struct word *out)
{
    struct character next;

    for (;; from = next.end) {
        if (from >= text.len)
            return false;
        next = character_at(text, from);
        if (next.kind != GAP &&
            !(next.code == 'x' && byte_at(text, from - 1) == '0' && digest_end(text, next.end)))
            break;
    }
    enum kind kind = next.kind;

    if (take_id(text, from, out))
        return true;
    *out = (struct word){HASH_START, {from, from}};
    do {
        out->hash = hash_caseless(out->hash, next.code);
        out->span.end = next.end;
        next = character_at(text, next.end);
    } while (next.kind == kind && kind != IDEOGRAPH);
    return true;
}

uint64_t word_of_whole(struct slice text)
{
    uint64_t hash = ~HASH_START;

    for (uint32_t code; utf8_take(&text, &code);)
        hash = hash_caseless(hash, code);
    return hash;
}
