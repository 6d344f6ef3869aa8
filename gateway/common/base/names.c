#include "common/base/names.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>

int names_find(const char *const *names, const char *name)
{
    for (int i = 0; name && names[i]; i++)
        if (strcmp(names[i], name) == 0)
            return i;
    return -1;
}

/* Edit distance without regard to case, over at most NAME_MAX_BYTES of each. */
static size_t distance(const char *a, const char *b)
{
    size_t a_len = strnlen(a, NAME_MAX_BYTES), b_len = strnlen(b, NAME_MAX_BYTES);
    size_t costs[NAME_MAX_BYTES + 1];

    for (size_t j = 0; j <= b_len; j++)
        costs[j] = j;
    for (size_t i = 1; i <= a_len; i++) {
        size_t diagonal = costs[0];

        costs[0] = i;
        for (size_t j = 1; j <= b_len; j++) {
            bool differs = tolower((unsigned char)a[i - 1]) != tolower((unsigned char)b[j - 1]);
            size_t replaced = diagonal + differs;
            size_t shifted = MIN(costs[j], costs[j - 1]) + 1;

            diagonal = costs[j];
            costs[j] = MIN(replaced, shifted);
        }
    }
    return costs[b_len];
}

const char *names_nearest(const char *const *names, const char *typed)
{
    size_t best = strlen(typed) / 3 + 2;
    const char *nearest = NULL;

    for (; *names; names++) {
        size_t cost = distance(*names, typed);

        if (cost < best) {
            best = cost;
            nearest = *names;
        }
    }
    return nearest;
}

struct name_list names_join(const char *const *names)
{
    struct name_list out = {""};

    for (size_t i = 0; names[i]; i++) {
        size_t len = strlen(out.text);

        snprintf(out.text + len, sizeof out.text - len, "%s%s", i ? ", " : "", names[i]);
    }
    return out;
}

bool name_is_valid(const char *name)
{
    if (!name || !isalnum((unsigned char)name[0]) || strlen(name) > NAME_MAX_BYTES)
        return false;
    for (; *name; name++)
        if (!isalnum((unsigned char)*name) && !strchr("._-", *name))
            return false;
    return true;
}
