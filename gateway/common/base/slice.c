#include "common/base/slice.h"

bool slice_take_le(struct slice *s, size_t width, uint64_t *out)
{
    struct slice bytes;

    if (!slice_take(s, width, &bytes))
        return false;
    *out = 0;
    for (size_t i = width; i-- > 0;)
        *out = *out << 8 | bytes.ptr[i];
    return true;
}

bool slice_take_be(struct slice *s, size_t width, uint64_t *out)
{
    struct slice bytes;

    if (!slice_take(s, width, &bytes))
        return false;
    *out = 0;
    for (size_t i = 0; i < width; i++)
        *out = *out << 8 | bytes.ptr[i];
    return true;
}

bool slice_split(struct slice *s, uint8_t separator, struct slice *before)
{
    const uint8_t *found = s->len ? memchr(s->ptr, separator, s->len) : NULL;

    *before = found ? slice_head(*s, (size_t)(found - s->ptr)) : *s;
    *s = slice_skip(*s, before->len + 1);
    return found != NULL;
}

bool slice_starts_with(struct slice s, struct slice prefix)
{
    return slice_equal(slice_head(s, prefix.len), prefix);
}

bool slice_ends_with(struct slice s, struct slice suffix)
{
    return s.len >= suffix.len && slice_equal(slice_skip(s, s.len - suffix.len), suffix);
}

bool slice_strip_prefix(struct slice *s, struct slice prefix)
{
    if (!slice_starts_with(*s, prefix))
        return false;
    *s = slice_skip(*s, prefix.len);
    return true;
}

bool slice_strip_suffix(struct slice *s, struct slice suffix)
{
    if (!slice_ends_with(*s, suffix))
        return false;
    s->len -= suffix.len;
    return true;
}

static uint8_t lower(uint8_t byte)
{
    return byte >= 'A' && byte <= 'Z' ? byte | 0x20 : byte;
}

bool slice_equal_nocase(struct slice a, struct slice b)
{
    if (a.len != b.len)
        return false;
    for (size_t i = 0; i < a.len; i++)
        if (lower(a.ptr[i]) != lower(b.ptr[i]))
            return false;
    return true;
}

int slice_compare(struct slice a, struct slice b)
{
    size_t shared = a.len < b.len ? a.len : b.len;
    int order = shared ? memcmp(a.ptr, b.ptr, shared) : 0;

    return order ? order : (a.len > b.len) - (a.len < b.len);
}

size_t slice_find(struct slice s, struct slice needle)
{
    const uint8_t *found = s.len ? memmem(s.ptr, s.len, needle.ptr, needle.len) : NULL;

    return found ? (size_t)(found - s.ptr) : SLICE_NOWHERE;
}

static bool is_space(uint8_t byte)
{
    return byte == ' ' || (byte >= '\t' && byte <= '\r');
}

struct slice slice_trim(struct slice s)
{
    while (s.len && is_space(s.ptr[0]))
        s = slice_skip(s, 1);
    while (s.len && is_space(s.ptr[s.len - 1]))
        s.len--;
    return s;
}

size_t slice_hash(struct slice s)
{
    size_t hash = 0;

    for (size_t i = 0; i < s.len; i++)
        hash = hash * 131 + s.ptr[i];
    return hash;
}

bool slice_to_u64(struct slice s, uint64_t *out)
{
    uint64_t value = 0;

    for (size_t i = 0; i < s.len; i++) {
        unsigned digit = (unsigned)s.ptr[i] - '0';

        if (digit > 9 || __builtin_mul_overflow(value, 10, &value) ||
            __builtin_add_overflow(value, digit, &value))
            return false;
    }
    *out = value;
    return s.len > 0;
}

bool slice_to_text(struct slice s, char *out, size_t size)
{
    if (s.len >= size || (s.len && memchr(s.ptr, 0, s.len)))
        return false;
    if (s.len)
        memcpy(out, s.ptr, s.len);
    out[s.len] = '\0';
    return true;
}
