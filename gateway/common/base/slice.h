/* slice.h: borrowed bytes, and the pointer arithmetic on them. No operation leaves the slice. */
#pragma once

#include <string.h>

#include "common/base/attributes.h"

struct slice {
    const uint8_t *ptr;
    size_t len;
};

#define SLICE(literal) ((struct slice){(const uint8_t *)"" literal, sizeof(literal) - 1})
#define SLICE_NOWHERE SIZE_MAX

/* For printf's "%.*s". */
#define SLICE_ARGS(slice) (int)(slice).len, (const char *)(slice).ptr

static inline struct slice slice_of(const void *ptr, size_t len)
{
    return (struct slice){ptr, len};
}

/* NULL gives the empty slice. */
static inline struct slice slice_text(const char *text)
{
    return text ? slice_of(text, strlen(text)) : SLICE("");
}

/* At most the first `len` bytes. */
static inline struct slice slice_head(struct slice s, size_t len)
{
    return slice_of(s.ptr, len < s.len ? len : s.len);
}

/* What is left after at most `len` bytes. */
static inline struct slice slice_skip(struct slice s, size_t len)
{
    return len < s.len ? slice_of(s.ptr + len, s.len - len) : slice_of(s.ptr, 0);
}

static inline bool slice_equal(struct slice a, struct slice b)
{
    return a.len == b.len && (a.len == 0 || memcmp(a.ptr, b.ptr, a.len) == 0);
}

static inline bool slice_is(struct slice s, const char *text)
{
    return slice_equal(s, slice_text(text));
}

/* Moves exactly `len` bytes from the front of `*s` to `*out`, or changes nothing. */
MUST_USE static inline bool slice_take(struct slice *s, size_t len, struct slice *out)
{
    if (len > s->len)
        return false;
    *out = slice_of(s->ptr, len);
    *s = slice_skip(*s, len);
    return true;
}

/* Takes an unsigned integer of `width` bytes, at most 8: little-endian, or big-endian. */
MUST_USE bool slice_take_le(struct slice *s, size_t width, uint64_t *out);
MUST_USE bool slice_take_be(struct slice *s, size_t width, uint64_t *out);

/* Takes the bytes before the first `separator`, and drops it. With none, takes all and is false. */
bool slice_split(struct slice *s, uint8_t separator, struct slice *before);

/* Drops `prefix` or `suffix` if it is there, and says whether it was. */
bool slice_strip_prefix(struct slice *s, struct slice prefix);
bool slice_strip_suffix(struct slice *s, struct slice suffix);

bool slice_starts_with(struct slice s, struct slice prefix);
bool slice_ends_with(struct slice s, struct slice suffix);
bool slice_equal_nocase(struct slice a, struct slice b); /* ASCII letters only */
int slice_compare(struct slice a, struct slice b);       /* byte order */
size_t slice_find(struct slice s, struct slice needle);  /* or SLICE_NOWHERE */
struct slice slice_trim(struct slice s);                 /* ASCII white space */

/* Spreads names over a small table. It has no key, so whoever picks them can make them collide. */
size_t slice_hash(struct slice s);

/* Decimal digits only: no sign, space or overflow. */
MUST_USE bool slice_to_u64(struct slice s, uint64_t *out);

/* Copies into a C string. False if it does not fit or holds a NUL. */
MUST_USE bool slice_to_text(struct slice s, char *out, size_t size);
