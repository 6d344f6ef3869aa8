#include "validators/table/heading.h"

#include <wctype.h>

#include "common/base/utf8.h"

enum { PER_MILLE = 0x2030 };

/* The next letter or digit, in lower case, or a sign that makes a rate of an amount. 0 at the end.
 */
static uint32_t take_folded(struct slice *text)
{
    uint32_t code;

    while (utf8_take(text, &code))
        if (iswalnum(code) || code == '%' || code == PER_MILLE)
            return towlower(code);
    return 0;
}

bool heading_matches(struct slice heading, const char *name)
{
    struct slice left = heading, right = slice_text(name);
    uint32_t code = take_folded(&right);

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
