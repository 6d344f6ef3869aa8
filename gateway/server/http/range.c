#include "server/http/range.h"

/* Digits too many for 64 bits still mean a place past the end. */
static bool read_position(struct slice text, uint64_t *out)
{
    for (size_t i = 0; i < text.len; i++)
        if (text.ptr[i] < '0' || text.ptr[i] > '9')
            return false;
    if (!slice_to_u64(text, out))
        *out = UINT64_MAX;
    return text.len > 0;
}

struct range range_select(struct slice header, uint64_t size)
{
    const struct range whole = {RANGE_WHOLE, 0, size}, none = {RANGE_UNSATISFIABLE, 0, 0};
    uint64_t first, last = UINT64_MAX;
    struct slice unit, start;

    header = slice_trim(header);
    if (!slice_split(&header, '=', &unit) || !slice_equal_nocase(unit, SLICE("bytes")) ||
        !slice_split(&header, '-', &start) || (header.len && !read_position(header, &last)))
        return whole;
    if (start.len == 0) { /* the last so many bytes */
        uint64_t len = last < size ? last : size;

        return header.len == 0 ? whole : len ? (struct range){RANGE_PART, size - len, len} : none;
    }
    if (!read_position(start, &first) || last < first)
        return whole;
    if (first >= size)
        return none;
    return (struct range){RANGE_PART, first, (last < size ? last + 1 : size) - first};
}
