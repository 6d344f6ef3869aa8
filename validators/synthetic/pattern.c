#include "validators/synthetic/pattern.h"

#include <ctype.h>
#include <sys/param.h>

#include "common/base/utf8.h"

enum { MAX_DEPTH = 32, MAX_STEPS = 100000, STEP_EFFORT = 8, ASCII = 128 };

#define DIGITS "0123456789"
#define UPPER "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
#define LOWER "abcdefghijklmnopqrstuvwxyz"
#define MARKS "-_./:@#,;!?()[]{}'\"%&*\\"

/* The ASCII members of each class, by its letter or by its name in \p{...}. */
static const struct {
    const char *name, *members;
} classes[] = {
    {"d", DIGITS},
    {"w", DIGITS UPPER LOWER},
    {"s", " "},
    {"i", UPPER LOWER "_:"},
    {"c", DIGITS UPPER LOWER "_:.-"},
    {"L", UPPER LOWER},
    {"Lu", UPPER},
    {"Ll", LOWER},
    {"N", DIGITS},
    {"Nd", DIGITS},
    {"P", MARKS},
    {"Pd", "-"},
    {"Sc", "$"},
    {"Z", " "},
    {"Zs", " "},
    {"IsBasicLatin", DIGITS UPPER LOWER MARKS " "},
};

struct set {
    bool has[ASCII];
    uint32_t other; /* one member beyond ASCII, or zero */
};

struct choices {
    uint32_t at[ASCII];
    size_t count;
};

struct maker {
    uint64_t ordinal; /* each choice takes a digit of it */
    unsigned repeats, steps;
    int64_t *effort;
    struct buffer *out;
};

static size_t choose(struct maker *maker, size_t count)
{
    size_t choice = maker->ordinal % count;

    maker->ordinal /= count;
    return choice;
}

static void add_range(struct set *set, uint32_t first, uint32_t last)
{
    for (uint32_t code = first; code <= last && code < ASCII; code++)
        set->has[code] = true;
    if (last >= ASCII)
        set->other = last;
}

/* After a backslash. `*single` is the character that it stands for, or zero for a class. */
static bool take_escape(struct slice *rest, struct set *set, uint32_t *single)
{
    const char *members = "";
    struct slice name;

    if (!utf8_take(rest, single))
        return false;
    if (*single >= ASCII || !isalpha((int)*single))
        return true;
    uint8_t letter = (uint8_t)tolower((int)*single);
    bool is_negated = letter != *single;

    name = slice_of(&letter, 1);
    *single = 0;
    if (letter == 'p' && !(slice_strip_prefix(rest, SLICE("{")) && slice_split(rest, '}', &name)))
        return false;
    for (size_t i = 0; i < COUNT(classes); i++)
        if (slice_is(name, classes[i].name))
            members = classes[i].members;
    for (int code = ' '; code < ASCII; code++)
        set->has[code] |= (strchr(members, code) != NULL) != is_negated;
    return true;
}

static bool take_member(struct slice *rest, struct set *set, uint32_t *single)
{
    return utf8_take(rest, single) && (*single != '\\' || take_escape(rest, set, single));
}

/* After a '['. */
static bool take_class(struct slice *rest, struct set *set, unsigned depth)
{
    bool is_negated = slice_strip_prefix(rest, SLICE("^"));
    struct set without = {0};

    while (!slice_strip_prefix(rest, SLICE("]"))) {
        uint32_t first, last;

        if (slice_strip_prefix(rest, SLICE("-["))) {
            if (depth == MAX_DEPTH || !take_class(rest, &without, depth + 1))
                return false;
            continue;
        }
        if (!take_member(rest, set, &first))
            return false;
        last = first;
        if (first && !slice_starts_with(*rest, SLICE("-]")) &&
            !slice_starts_with(*rest, SLICE("-[")) && slice_strip_prefix(rest, SLICE("-")) &&
            !take_member(rest, set, &last))
            return false;
        add_range(set, first, last);
    }
    for (size_t code = 0; code < ASCII; code++)
        set->has[code] = set->has[code] != is_negated && !without.has[code];
    set->other = is_negated ? 0 : set->other;
    return true;
}

/* Letters and digits where the set has any: other characters may be trimmed or need quoting. */
static void list_choices(const struct set *set, struct choices *out)
{
    for (int pass = 0; pass < 2 && out->count == 0; pass++)
        for (uint32_t code = ' '; code <= '~'; code++)
            if (set->has[code] && (pass || isalnum((int)code)))
                out->at[out->count++] = code;
    if (!out->count && set->other)
        out->at[out->count++] = set->other;
}

static bool add_one_of(struct maker *maker, const struct choices *choices)
{
    if (choices->count)
        utf8_add(maker->out, choices->at[choose(maker, choices->count)]);
    return choices->count;
}

/* The bytes up to a `stop` that is outside every group, class and escape. False if none came. */
static bool take_until(struct slice *rest, uint8_t stop, struct slice *before)
{
    int groups = 0, brackets = 0;

    for (size_t i = 0; i < rest->len; i++) {
        uint8_t byte = rest->ptr[i];

        if (byte == stop && !groups && !brackets) {
            *before = slice_head(*rest, i);
            *rest = slice_skip(*rest, i + 1);
            return true;
        }
        i += byte == '\\';
        brackets += (byte == '[') - (byte == ']');
        groups += brackets ? 0 : (byte == '(') - (byte == ')');
    }
    *before = *rest;
    *rest = SLICE("");
    return false;
}

static bool take_count(struct maker *maker, struct slice *rest, uint64_t *count)
{
    uint64_t least = 0, most = UINT64_MAX;
    struct slice bounds, first;

    if (slice_strip_prefix(rest, SLICE("?"))) {
        *count = choose(maker, 2);
        return true;
    }
    if (slice_strip_prefix(rest, SLICE("{"))) {
        if (!slice_split(rest, '}', &bounds))
            return false;
        bool is_range = slice_split(&bounds, ',', &first);

        if (!slice_to_u64(first, &least) || (bounds.len && !slice_to_u64(bounds, &most)))
            return false;
        most = is_range ? most : least;
    } else if (!slice_strip_prefix(rest, SLICE("*")) && !slice_strip_prefix(rest, SLICE("+"))) {
        least = most = 1;
    }
    *count = MAX(least, MIN(most, maker->repeats));
    return true;
}

static bool add_match(struct maker *maker, struct slice pattern, unsigned depth);

static bool add_piece(struct maker *maker, struct slice *rest, unsigned depth)
{
    bool is_group = slice_strip_prefix(rest, SLICE("("));
    struct slice group = {0};
    struct set set = {0};
    struct choices choices = {0};
    uint32_t single = 0;
    uint64_t count;
    bool is_read = true;

    if (is_group)
        is_read = take_until(rest, ')', &group);
    else if (slice_strip_prefix(rest, SLICE("[")))
        is_read = take_class(rest, &set, 0);
    else if (slice_strip_prefix(rest, SLICE(".")))
        add_range(&set, ' ', '~');
    else if ((is_read = take_member(rest, &set, &single)))
        add_range(&set, single, single);
    if (!is_read || !take_count(maker, rest, &count))
        return false;
    if (count && !is_group)
        list_choices(&set, &choices);
    for (; count; count--)
        if (++maker->steps > MAX_STEPS || (*maker->effort -= STEP_EFFORT) < 0 ||
            !(is_group ? add_match(maker, group, depth + 1) : add_one_of(maker, &choices)))
            return false;
    return true;
}

static bool add_match(struct maker *maker, struct slice pattern, unsigned depth)
{
    struct slice rest = pattern, branch;
    size_t branches = 1;

    if ((*maker->effort -= (int64_t)pattern.len) < 0)
        return false;
    while (take_until(&rest, '|', &branch))
        branches++;
    for (size_t skipped = choose(maker, branches) + 1; skipped; skipped--)
        take_until(&pattern, '|', &branch);
    while (branch.len)
        if (depth == MAX_DEPTH || !add_piece(maker, &branch, depth))
            return false;
    return true;
}

bool pattern_example(struct slice pattern, uint64_t ordinal, unsigned repeats, int64_t *effort,
                     struct buffer *out)
{
    struct maker maker = {.ordinal = ordinal, .repeats = repeats, .out = out};

    maker.effort = effort;
    return add_match(&maker, pattern, 0);
}
