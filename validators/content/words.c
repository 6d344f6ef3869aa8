#include "validators/content/words.h"

#include <ctype.h>

bool is_word(struct slice s, const char *word)
{
    /* The first letters rarely agree, and this runs for every element of a document. */
    if (s.len && ((s.ptr[0] ^ (uint8_t)word[0]) & ~0x20))
        return false;
    return slice_equal_nocase(s, slice_text(word));
}

bool is_any(struct slice s, const char *const *words)
{
    for (; words && *words; words++)
        if (is_word(s, *words))
            return true;
    return false;
}

bool starts_with(struct slice s, const char *prefix)
{
    return is_word(slice_head(s, strlen(prefix)), prefix);
}

bool starts_with_any(struct slice s, const char *const *prefixes)
{
    for (; prefixes && *prefixes; prefixes++)
        if (starts_with(s, *prefixes))
            return true;
    return false;
}

bool ends_with_any(struct slice s, const char *const *suffixes)
{
    for (; suffixes && *suffixes; suffixes++)
        if (s.len >= strlen(*suffixes) &&
            is_word(slice_skip(s, s.len - strlen(*suffixes)), *suffixes))
            return true;
    return false;
}

bool contains(struct slice s, const char *word)
{
    int first = tolower((uint8_t)word[0]);

    for (size_t i = 0; i < s.len; i++)
        if (tolower(s.ptr[i]) == first && starts_with(slice_skip(s, i), word))
            return true;
    return false;
}

struct slice after_last(struct slice s, uint8_t separator)
{
    size_t start = s.len;

    while (start && s.ptr[start - 1] != separator)
        start--;
    return slice_skip(s, start);
}

struct slice leading(struct slice s, const char *set)
{
    size_t len = 0;

    while (len < s.len && is_one_of(s.ptr[len], set))
        len++;
    return slice_head(s, len);
}

size_t line_at(struct slice text, size_t position)
{
    struct slice rest = slice_head(text, position), line;
    size_t number = 1;

    while (slice_split(&rest, '\n', &line))
        number++;
    return number;
}
