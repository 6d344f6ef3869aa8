#include "validators/table/heading.h"

#include <utf8proc.h>

#include "common/base/scan.h"
#include "common/base/utf8.h"

enum { PER_MILLE = 0x2030, LONGEST_FOLD = 18 };

/* Text as it is compared: in one case, and with accents and ligatures taken apart. */
struct folded {
    struct slice rest;
    utf8proc_int32_t pending[LONGEST_FOLD];
    utf8proc_ssize_t at, count;
};

/* Letters, accents and digits count, and so does a sign that makes a rate of an amount. */
static bool counts(utf8proc_int32_t code)
{
    utf8proc_category_t category = utf8proc_category(code);

    return (category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_NO) || code == '%' ||
           code == PER_MILLE;
}

/* The next character that counts. 0 at the end. */
static utf8proc_int32_t take_folded(struct folded *text)
{
    for (uint32_t code;;) {
        while (text->at < text->count && text->at < LONGEST_FOLD)
            if (counts(text->pending[text->at++]))
                return text->pending[text->at - 1];
        if (!utf8_take(&text->rest, &code))
            return 0;
        if (code <= INT8_MAX && (is_letter((uint8_t)code) || is_digit((uint8_t)code)))
            return (utf8proc_int32_t)code | 0x20;
        text->at = 0;
        text->count =
            utf8proc_decompose_char((utf8proc_int32_t)code, text->pending, LONGEST_FOLD,
                                    UTF8PROC_CASEFOLD | UTF8PROC_DECOMPOSE | UTF8PROC_COMPAT, NULL);
    }
}

bool heading_matches(struct slice heading, const char *name)
{
    struct folded left = {.rest = heading}, right = {.rest = slice_text(name)};
    utf8proc_int32_t code = take_folded(&right);

    if (!code) /* such as "#": all that it has is punctuation */
        return slice_is(slice_trim(heading), name);
    for (; code; code = take_folded(&right))
        if (take_folded(&left) != code)
            return false;
    return !take_folded(&left);
}

bool heading_matches_any(struct slice heading, const char *const *names)
{
    for (; names && *names; names++)
        if (heading_matches(heading, *names))
            return true;
    return false;
}
