#include "validators/sensitive/values.h"

#include "common/base/arena.h"
#include "common/base/bulk.h"
#include "validators/sensitive/fold.h"
#include "validators/sensitive/words.h"

/* A value with fewer bytes of letters and digits than SHORTEST_IN_TEXT is in almost any text, so
 * it counts only when it is all that a cell holds. */
enum { ROOT = 0, FIRST_SLOTS = 1024, SHORTEST_IN_TEXT = 3, SHORTEST_JOINED = 6 };

struct state {
    uint64_t word;
    const char *what; /* if a value ends here */
    uint32_t parent;
    uint32_t fallback; /* the longest proper suffix that is also a state */
    uint32_t depth;
};

/* The tag spares most lookups a second miss in the cache. */
struct slot {
    uint32_t state, tag;
};

void values_free(struct values *values)
{
    bulk_free(values->states, values->slot_count / 2 * sizeof *values->states);
    bulk_free(values->slots, values->slot_count * sizeof *values->slots);
    buffer_free(&values->joined);
    buffer_free(&values->variant);
    *values = (struct values){0};
}

static uint32_t tag_of(uint64_t word)
{
    return (uint32_t)(word >> 32);
}

/* The slot that holds the child, or else the empty one where it belongs. */
static struct slot *slot_of(const struct values *values, uint32_t parent, uint64_t word)
{
    for (uint64_t at = word + parent * UINT64_C(0x9E3779B97F4A7C15);; at++) {
        struct slot *slot = &values->slots[at & (values->slot_count - 1)];
        const struct state *state = &values->states[slot->state];

        if (slot->state == ROOT ||
            (slot->tag == tag_of(word) && state->word == word && state->parent == parent))
            return slot;
    }
}

static bool grow(struct values *values, struct error *err)
{
    size_t slot_count = values->slot_count ? 2 * values->slot_count : FIRST_SLOTS;
    struct state *states = slot_count > UINT32_MAX
                               ? NULL
                               : bulk_grow(values->states, values->slot_count / 2 * sizeof *states,
                                           slot_count / 2 * sizeof *states);

    if (states) {
        bulk_free(values->slots, values->slot_count * sizeof *values->slots);
        values->states = states;
        values->slots = bulk_alloc(slot_count * sizeof *values->slots);
        values->slot_count = slot_count;
    }
    if (!states || !values->slots)
        return fail(err, "out of memory for the neverRelease values");
    if (!values->count) {
        states[values->count++] = (struct state){0};
        values->joined = buffer_new(GIB);
        values->variant = buffer_new(GIB);
    }
    for (uint32_t i = 1; i < values->count; i++)
        *slot_of(values, states[i].parent, states[i].word) =
            (struct slot){i, tag_of(states[i].word)};
    return true;
}

static bool descend(struct values *values, uint32_t *state, uint64_t word, struct error *err)
{
    if (values->count == values->slot_count / 2 && !grow(values, err))
        return false;
    struct slot *slot = slot_of(values, *state, word);

    if (slot->state == ROOT) {
        *slot = (struct slot){values->count++, tag_of(word)};
        values->states[slot->state] = (struct state){
            .word = word, .parent = *state, .depth = values->states[*state].depth + 1};
    }
    *state = slot->state;
    return true;
}

bool values_add_exactly(struct values *values, struct slice text, const char *what,
                        struct error *err)
{
    uint32_t state = ROOT;

    for (struct word word = {0}; word_next(text, word.span.end, &word);)
        if (!descend(values, &state, word.hash, err))
            return false;
    if (state != ROOT)
        values->states[state].what = what;
    return true;
}

static bool add_spelling(struct values *values, struct slice value, const char *what,
                         struct error *err)
{
    struct buffer *joined = &values->joined;
    uint32_t state = ROOT;

    buffer_clear(joined);
    for (struct word word = {0}; word_next(value, word.span.end, &word);)
        buffer_add(joined, slice_skip(slice_head(value, word.span.end), word.span.start));
    if (!buffer_ok(joined, err))
        return false;
    if (joined->len < SHORTEST_IN_TEXT) {
        if (!descend(values, &state, word_of_whole(value), err))
            return false;
        values->states[state].what = what;
        return true;
    }
    /* 123-45-6789 is also found as 123456789. */
    bool also_joined = joined->len >= SHORTEST_JOINED && joined->len < value.len;

    return values_add_exactly(values, value, what, err) &&
           (!also_joined || values_add_exactly(values, buffer_slice(joined), what, err));
}

static bool is_ascii(struct slice text)
{
    for (size_t i = 0; i < text.len; i++)
        if (text.ptr[i] >= 0x80)
            return false;
    return true;
}

static void reverse_words(struct slice text, struct buffer *out)
{
    for (size_t end = text.len, at = end + 1; at--;) {
        if (at && text.ptr[at - 1] != ' ')
            continue;
        buffer_add(out, slice_skip(slice_head(text, end), at));
        buffer_add_text(out, at ? " " : "");
        end = at - 1;
    }
}

bool values_add(struct values *values, struct slice value, const char *what, struct error *err)
{
    value = slice_trim(value);
    if (!value.len)
        return true;
    if ((!values->count && !grow(values, err)) || !add_spelling(values, value, what, err))
        return false;
    if (is_ascii(value))
        return true;
    /* A PDF's text has the words of Arabic and Hebrew from left to right. Greek and French drop
     * their accents in capitals, and file names drop them too. */
    buffer_clear(&values->variant);
    (starts_right_to_left(value) ? reverse_words : fold_accents)(value, &values->variant);
    return buffer_ok(&values->variant, err) &&
           add_spelling(values, buffer_slice(&values->variant), what, err);
}

static uint32_t step(const struct values *values, uint32_t state, uint64_t word)
{
    uint32_t next;

    while ((next = slot_of(values, state, word)->state) == ROOT && state != ROOT)
        state = values->states[state].fallback;
    return next;
}

/* A counting sort: a state's fallback depends on those of shallower states. */
static uint32_t *sort_by_depth(const struct values *values, struct arena *arena)
{
    uint32_t *starts = arena_alloc(arena, (size_t)values->count + 1, sizeof *starts);
    uint32_t *order = starts ? arena_alloc(arena, values->count, sizeof *order) : NULL;

    if (!order)
        return NULL;
    for (uint32_t i = 0; i < values->count; i++)
        starts[values->states[i].depth + 1]++;
    for (uint32_t depth = 1; depth < values->count; depth++)
        starts[depth] += starts[depth - 1];
    for (uint32_t i = 0; i < values->count; i++)
        order[starts[values->states[i].depth]++] = i;
    return order;
}

bool values_finish(struct values *values, struct error *err)
{
    if (!values->count)
        return true;
    AUTO_ARENA struct arena arena = {0};
    uint32_t *order = sort_by_depth(values, &arena);

    if (!order)
        return fail_memory(err);
    for (uint32_t i = 0; i < values->count; i++) {
        struct state *state = &values->states[order[i]];

        if (state->depth < 2)
            continue;
        state->fallback = step(values, values->states[state->parent].fallback, state->word);
        if (!state->what)
            state->what = values->states[state->fallback].what;
    }
    return true;
}

void values_search(const struct values *values, struct slice text, const struct sink *sink)
{
    enum { LONGEST_WHOLE = 16 };
    struct slice whole = slice_trim(text);
    uint32_t state = ROOT;
    size_t start = 0; /* of the words since the last visit to the root: the value is among them */

    if (!values->count)
        return;
    const char *what = whole.len <= LONGEST_WHOLE
                           ? values->states[slot_of(values, ROOT, word_of_whole(whole))->state].what
                           : NULL;

    if (what)
        sink_add(sink, DETECTOR_NEVER_RELEASE, what, text, (struct span){0, text.len});
    for (struct word word = {0}; word_next(text, word.span.end, &word);) {
        state = step(values, state, word.hash);
        if (values->states[state].depth == 1)
            start = word.span.start;
        if (values->states[state].what)
            sink_add(sink, DETECTOR_NEVER_RELEASE, values->states[state].what, text,
                     (struct span){start, word.span.end});
    }
}
