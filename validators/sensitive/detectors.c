#include "validators/sensitive/detectors.h"

#include <stdio.h>

#include "common/base/utf8.h"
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
    *out = text;
    if (!fold_is_needed(text))
        return true;
    buffer_clear(&detectors->folded);
    fold_text(text, &detectors->folded);
    *out = buffer_slice(&detectors->folded);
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
    uint64_t set;
    const struct sink *next;
};

static void pass_if_wanted(void *context, const struct hit *hit)
{
    const struct filter *filter = context;

    if (filter->set & DETECTOR_BIT(hit->detector))
        filter->next->take(filter->next->context, hit);
}

bool detectors_search(struct detectors *detectors, uint64_t set, struct slice text,
                      const struct sink *sink, struct error *err)
{
    struct filter filter = {set, sink};
    struct slice folded;

    if (!detectors_fold(detectors, text, &folded, err))
        return false;
    if (set & DETECTOR_BIT(DETECTOR_CARD) && folded.len >= CARD_MIN_DIGITS)
        card_search(folded, sink);
    if (set & DETECTOR_BIT(DETECTOR_IBAN))
        iban_search(folded, sink);
    if (set & DETECTOR_BIT(DETECTOR_NEVER_RELEASE))
        values_search(&detectors->values, folded, sink);
    if (set & (DETECTOR_BIT(DETECTOR_PRIVATE_KEY) | DETECTOR_BIT(DETECTOR_CREDENTIAL)) &&
        !credentials_search(detectors->credentials, folded, &(struct sink){pass_if_wanted, &filter},
                            err))
        return false;
    return search_patterns(detectors, set, text, folded, sink, err);
}

struct mask {
    uint8_t *copy; /* of the folded name */
    size_t len;
    bool is_original_other;
    struct slice original;
};

static void cover(void *context, const struct hit *hit)
{
    const struct mask *mask = context;
    /* Positions in the original say nothing about the folded copy. */
    bool all = mask->is_original_other && hit->text.ptr == mask->original.ptr;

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
    struct mask mask = {out->ptr + start, folded.len, folded.ptr != name.ptr, name};

    return detectors_search(detectors, detectors->rules->detectors, name,
                            &(struct sink){cover, &mask}, err);
}
