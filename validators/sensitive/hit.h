/* hit.h: what a detector reports, and how detectors look at hostile text. */
#pragma once

#include "common/base/scan.h"
#include "common/policy/sensitive.h"
#include "validators/lib/regex/regex.h"

struct hit {
    unsigned detector;
    const char *what;  /* "a Visa card number": never any of the text */
    struct slice text; /* what was searched, which may be a folded copy */
    struct span span;
};

struct sink {
    void (*take)(void *context, const struct hit *hit);
    void *context;
};

static inline void sink_add(const struct sink *sink, unsigned detector, const char *what,
                            struct slice text, struct span span)
{
    sink->take(sink->context, &(struct hit){detector, what, text, span});
}

/* Zero outside the text. A position before the start has wrapped around, so it is outside too. */
static inline uint8_t byte_at(struct slice text, size_t position)
{
    return position < text.len ? text.ptr[position] : 0;
}

static inline bool is_alphanumeric(uint8_t byte)
{
    return is_digit(byte) || is_letter(byte);
}

static inline bool is_hex(uint8_t byte)
{
    return is_digit(byte) || ((byte | 0x20) >= 'a' && (byte | 0x20) <= 'f');
}

static inline size_t hex_digits_from(struct slice text, size_t position)
{
    size_t count = 0;

    while (is_hex(byte_at(text, position + count)))
        count++;
    return count;
}
