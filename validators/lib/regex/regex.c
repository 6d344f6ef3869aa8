#include "validators/lib/regex/regex.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include "common/base/buffer.h"

enum { MAX_STEPS = 10 * 1000 * 1000, MAX_HEAP_KIB = 256 * 1024 };

struct regex {
    pcre2_code *code;
    pcre2_match_data *match;
    pcre2_match_context *limits;
    uint32_t options;
};

/* \C could end a match inside a character. */
#define UTF (PCRE2_UTF | PCRE2_NEVER_BACKSLASH_C)

static const struct {
    uint32_t compile, extra, match;
} dialects[] = {
    [REGEX_BYTES_AT] = {PCRE2_ANCHORED | PCRE2_NEVER_UTF, 0, 0},
    [REGEX_SEARCH] = {UTF | PCRE2_MULTILINE, 0, PCRE2_NO_UTF_CHECK | PCRE2_NOTEMPTY},
    [REGEX_PLAIN] = {UTF | PCRE2_DOLLAR_ENDONLY, 0, PCRE2_NO_UTF_CHECK},
    [REGEX_ECMASCRIPT] = {UTF | PCRE2_DOLLAR_ENDONLY | PCRE2_ALLOW_EMPTY_CLASS |
                              PCRE2_MATCH_UNSET_BACKREF,
                          PCRE2_EXTRA_ALT_BSUX, PCRE2_NO_UTF_CHECK},
};

static bool compile(struct regex *regex, struct slice pattern, enum regex_dialect dialect,
                    struct error *err)
{
    pcre2_compile_context *context = pcre2_compile_context_create(NULL);
    PCRE2_UCHAR reason[200];
    PCRE2_SIZE offset;
    int problem;

    if (!context)
        return fail_memory(err);
    pcre2_set_newline(context, PCRE2_NEWLINE_ANYCRLF);
    pcre2_set_compile_extra_options(context, dialects[dialect].extra);
    regex->code = pcre2_compile(pattern.ptr, pattern.len, dialects[dialect].compile, &problem,
                                &offset, context);
    pcre2_compile_context_free(context);
    if (!regex->code) {
        pcre2_get_error_message(problem, reason, sizeof reason);
        return fail_as(err, ERROR_INVALID, "%s, at offset %zu", (const char *)reason, offset);
    }
    regex->options = dialects[dialect].match;
    regex->match = dialect == REGEX_PLAIN ? pcre2_match_data_create_from_pattern(regex->code, NULL)
                                          : pcre2_match_data_create(1, NULL);
    regex->limits = pcre2_match_context_create(NULL);
    if (!regex->match || !regex->limits)
        return fail_memory(err);
    pcre2_set_match_limit(regex->limits, MAX_STEPS);
    pcre2_set_heap_limit(regex->limits, MAX_HEAP_KIB);
    return true;
}

/* ECMAScript's \s has Unicode's spaces in it, while its \d and \w are ASCII. PCRE2 has no option
 * for that. Each list ends with a range, so that a hyphen after it stays a hyphen. */
#define SPACES " \\u00a0\\u1680\\u2000-\\u200a\\u2028\\u2029\\u202f\\u205f\\u3000\\ufeff\\t-\\r"
#define NOT_SPACES                                                                                 \
    "\\u0000-\\u0008\\u000e-\\u001f!-\\u009f\\u00a1-\\u167f\\u1681-\\u1fff\\u200b-\\u2027"         \
    "\\u202a-\\u202e\\u2030-\\u205e\\u2060-\\u2fff\\u3001-\\ufefe\\uff00-\\u{10ffff}"

static void spell_out_spaces(struct slice pattern, struct buffer *out)
{
    for (bool in_class = false; pattern.len;) {
        struct slice item = slice_head(pattern, pattern.ptr[0] == '\\' ? 2 : 1);

        if (slice_is(item, "\\s"))
            buffer_add_text(out, in_class ? SPACES : "[" SPACES "]");
        else if (slice_is(item, "\\S"))
            buffer_add_text(out, in_class ? NOT_SPACES : "[" NOT_SPACES "]");
        else
            buffer_add(out, item);
        in_class = slice_is(item, "[") || (in_class && !slice_is(item, "]"));
        pattern = slice_skip(pattern, item.len);
    }
}

static bool compile_pattern(struct slice pattern, enum regex_dialect dialect, struct regex **out,
                            struct error *err)
{
    struct regex *regex = calloc(1, sizeof *regex);

    if (!regex)
        return fail_memory(err);
    if (!compile(regex, pattern, dialect, err)) {
        regex_free(regex);
        return false;
    }
    *out = regex;
    return true;
}

bool regex_compile(struct slice pattern, enum regex_dialect dialect, struct regex **out,
                   struct error *err)
{
    AUTO_BUFFER struct buffer spelled = buffer_new(pattern.len * sizeof NOT_SPACES + 1);

    /* As it was written first, so that an error gives a position in that. */
    if (!compile_pattern(pattern, dialect, out, err))
        return false;
    if (dialect != REGEX_ECMASCRIPT || !pattern.len)
        return true;
    regex_free(TAKE(*out));
    spell_out_spaces(pattern, &spelled);
    return buffer_ok(&spelled, err) && compile_pattern(buffer_slice(&spelled), dialect, out, err);
}

void regex_free(struct regex *regex)
{
    if (!regex)
        return;
    pcre2_match_context_free(regex->limits);
    pcre2_match_data_free(regex->match);
    pcre2_code_free(regex->code);
    free(regex);
}

enum regex_result regex_find(struct regex *regex, struct slice text, size_t from, struct span *out)
{
    int result = pcre2_match(regex->code, text.len ? text.ptr : (PCRE2_SPTR) "", text.len, from,
                             regex->options, regex->match, regex->limits);

    if (result < 0)
        return result == PCRE2_ERROR_NOMATCH ? REGEX_NO_MATCH : REGEX_GAVE_UP;
    const PCRE2_SIZE *offsets = pcre2_get_ovector_pointer(regex->match);

    *out = (struct span){offsets[0], offsets[1]};
    return REGEX_MATCH;
}

bool regex_group(const struct regex *regex, size_t number, struct span *out)
{
    const PCRE2_SIZE *offsets = pcre2_get_ovector_pointer(regex->match);

    if (number >= pcre2_get_ovector_count(regex->match))
        return false;
    *out = (struct span){offsets[2 * number], offsets[2 * number + 1]};
    return out->start != PCRE2_UNSET;
}
