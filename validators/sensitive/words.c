#include "validators/sensitive/words.h"

#include "common/base/utf8.h"
#include "validators/sensitive/fold.h"

enum kind { GAP, LETTER, DIGIT, IDEOGRAPH };

#define HASH_START UINT64_C(0xCBF29CE484222325)

static uint64_t hash_more(uint64_t hash, uint32_t code)
{
    hash = (hash ^ code) * UINT64_C(0x9E3779B97F4A7C15);
    return hash ^ (hash >> 32);
}

static enum kind kind_of_wide(uint32_t code)
{
    static const struct {
        uint32_t last;
        enum kind kind;
    } ranges[] = {
        {0x00BF, GAP},    {0x0DFF, LETTER}, {0x0EFF, IDEOGRAPH},
        {0x1FFF, LETTER}, {0x303F, GAP},    {0xD7FF, IDEOGRAPH},
        {0xFFEF, LETTER}, {0x1FFFF, GAP},   {0x3FFFF, IDEOGRAPH},
    };

    for (size_t i = 0; i < COUNT(ranges); i++)
        if (code <= ranges[i].last)
            return ranges[i].kind;
    return GAP;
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
        return (struct character){LETTER, byte | 0x20u, at + 1};
    if (is_digit(byte))
        return (struct character){DIGIT, byte, at + 1};
    if (byte == '.' && is_digit(byte_at(text, at - 1)) && is_digit(byte_at(text, at + 1)))
        return (struct character){DIGIT, byte, at + 1};
    struct slice rest = slice_skip(text, at);

    if (byte < 0x80 || !utf8_take(&rest, &code))
        return (struct character){GAP, byte, at + 1};
    return (struct character){kind_of_wide(code), fold_case(code), text.len - rest.len};
}

bool word_next(struct slice text, size_t from, struct word *out)
{
    struct character next;

    for (;; from = next.end) {
        if (from >= text.len)
            return false;
        next = character_at(text, from);
        if (next.kind != GAP)
            break;
    }
    enum kind kind = next.kind;

    *out = (struct word){HASH_START, {from, from}};
    do {
        out->hash = hash_more(out->hash, next.code);
        out->span.end = next.end;
        next = character_at(text, next.end);
    } while (next.kind == kind && kind != IDEOGRAPH);
    return true;
}

uint64_t word_of_whole(struct slice text)
{
    uint64_t hash = ~HASH_START;

    for (size_t i = 0; i < text.len; i++)
        hash = hash_more(hash, is_letter(text.ptr[i]) ? text.ptr[i] | 0x20u : text.ptr[i]);
    return hash;
}
