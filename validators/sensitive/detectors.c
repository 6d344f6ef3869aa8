#include "validators/sensitive/detectors.h"

#include <stdio.h>

#include "common/base/utf8.h"
#include "common/wire/text.h"
#include "validators/sensitive/card.h"
#include "validators/sensitive/credential.h"
#include "validators/sensitive/fold.h"
#include "validators/sensitive/iban.h"

bool detectors_open(struct detectors *detectors, const struct sensitive_rules *rules,
                    struct error *err)
{
    detectors->rules = rules;
    detectors->folded = buffer_new(SIZE_MAX / 2);
    for (size_t i = 0; i < rules->pattern_count; i++) {
        char what[160];

        snprintf(what, sizeof what, "a match for the pattern \"%.100s\"",
                 rules->names[DETECTOR_PATTERNS + i]);
        detectors->matches[i] = arena_copy(&detectors->arena, slice_text(what));
        if (!detectors->matches[i])
            return fail_memory(err);
        if (!regex_compile(slice_text(rules->patterns[i].pattern), REGEX_SEARCH,
                           &detectors->patterns[i], err))
            return fail_within(err, "sensitiveData: the pattern \"%.100s\"",
                               rules->names[DETECTOR_PATTERNS + i]);
    }
    return credentials_new(&detectors->credentials, err);
}

void detectors_free(struct detectors *detectors)
{
    for (size_t i = 0; i < COUNT(detectors->patterns); i++)
        regex_free(detectors->patterns[i]);
    credentials_free(detectors->credentials);
    values_free(&detectors->values);
    buffer_free(&detectors->folded);
    arena_free(&detectors->arena);
}

bool detectors_fold(struct detectors *detectors, struct slice text, struct slice *out,
                    struct error *err)
{
    *out = fold_text(text, SEAMS_JOINED, &detectors->folded);
    return buffer_ok(&detectors->folded, err);
}

static bool match_all(struct detectors *detectors, size_t index, struct slice text,
                      const struct sink *sink, bool *matched, struct error *err)
{
    unsigned detector = (unsigned)(DETECTOR_PATTERNS + index);
    struct span span = {0};
    enum regex_result result;

    while ((result = regex_find(detectors->patterns[index], text, span.end, &span)) ==
           REGEX_MATCH) {
        sink_add(sink, detector, detectors->matches[index], text, span);
        *matched = true;
    }
    return result == REGEX_NO_MATCH ||
           fail(err,
                "the pattern \"%.100s\" needs too much backtracking on this output. Give its "
                "repeats a bound, and do not nest them",
                detectors->rules->names[detector]);
}

/* A pattern may spell out a character that folding replaces, so it gets the original too. */
static bool search_patterns(struct detectors *detectors, uint64_t set, struct slice original,
                            struct slice folded, const struct sink *sink, struct error *err)
{
    for (size_t i = 0; i < detectors->rules->pattern_count; i++) {
        bool matched = false;

        if (!(set & DETECTOR_BIT(DETECTOR_PATTERNS + i)))
            continue;
        if (!match_all(detectors, i, folded, sink, &matched, err))
            return false;
        if (!matched && original.ptr != folded.ptr && utf8_valid(original) &&
            !match_all(detectors, i, original, sink, &matched, err))
            return false;
    }
    return true;
}

struct filter {
    uint64_t set, found;
    const struct sink *next;
};

static void pass_if_wanted(void *context, const struct hit *hit)
{
    struct filter *filter = context;

    filter->found |= DETECTOR_BIT(hit->detector);
    if (filter->set & DETECTOR_BIT(hit->detector))
        filter->next->take(filter->next->context, hit);
}

static bool search_reading(struct detectors *detectors, struct filter *filter, struct slice text,
                           enum seams seams, struct error *err)
{
    struct slice folded = fold_text(text, seams, &detectors->folded);
    const struct sink sink = {pass_if_wanted, filter};
    uint64_t set = filter->set;

    if (!buffer_ok(&detectors->folded, err))
        return false;
    if (set & DETECTOR_BIT(DETECTOR_CARD) && folded.len >= CARD_MIN_DIGITS)
        card_search(folded, &sink);
    if (set & DETECTOR_BIT(DETECTOR_IBAN))
        iban_search(folded, &sink);
    if (set & DETECTOR_BIT(DETECTOR_NEVER_RELEASE))
        values_search(&detectors->values, folded, &sink);
    if (set & (DETECTOR_BIT(DETECTOR_PRIVATE_KEY) | DETECTOR_BIT(DETECTOR_CREDENTIAL)) &&
        !credentials_search(detectors->credentials, folded, &sink, err))
        return false;
    return search_patterns(detectors, set, text, folded, &sink, err);
}

bool detectors_search(struct detectors *detectors, uint64_t set, struct slice text,
                      const struct sink *sink, struct error *err)
{
    struct filter filter = {.set = set, .next = sink};

    if (!search_reading(detectors, &filter, text, SEAMS_JOINED, err))
        return false;
    /* Text with a seam is never left as it is by folding. */
    if (!detectors->folded.len || slice_find(text, SLICE(TEXT_SEAM)) == SLICE_NOWHERE)
        return true;
    filter.set &= ~filter.found;
    return search_reading(detectors, &filter, text, SEAMS_APART, err);
}

struct mask {
    uint8_t *copy; /* of the folded name */
    size_t len;
};

static void cover(void *context, const struct hit *hit)
{
    const struct mask *mask = context;
    /* Positions in another reading of the name say nothing about this one. */
    bool all = hit->text.len != mask->len;

    for (size_t i = all ? 0 : hit->span.start; i < mask->len && (all || i < hit->span.end); i++)
        mask->copy[i] = '*';
}

bool detectors_mask(struct detectors *detectors, struct slice name, struct buffer *out,
                    struct error *err)
{
    size_t start = out->len;
    struct slice folded;

    if (!detectors_fold(detectors, name, &folded, err))
        return false;
    buffer_add(out, folded);
    if (!buffer_ok(out, err) || !folded.len)
        return !out->failed;
    struct mask mask = {out->ptr + start, folded.len};

    return detectors_search(detectors, detectors->rules->detectors, name,
                            &(struct sink){cover, &mask}, err);
}
