/* regexp(pattern, text), which is also the operator REGEXP, and regexp_extract(text, pattern),
 * which may take a group's number too. */
#include "common/base/utf8.h"
#include "validators/lib/regex/regex.h"
#include "validators/rules/sql_arithmetic.h"
#include "validators/rules/sql_functions.h"
#include "validators/rules/sql_tokens.h"

struct match {
    struct slice text;
    struct span span;
    enum regex_result result; /* REGEX_GAVE_UP also where the call has its result already */
};

bool sql_text_argument(sqlite3_context *call, sqlite3_value *value, struct slice *out)
{
    if (sqlite3_value_type(value) == SQLITE_NULL)
        return false;
    const uint8_t *text = sqlite3_value_text(value);

    *out = slice_of(text, (size_t)sqlite3_value_bytes(value));
    if (!text)
        sqlite3_result_error_nomem(call);
    return text != NULL;
}

static void free_regex(void *regex)
{
    regex_free(regex);
}

static bool compile(struct slice pattern, struct regex **out, struct error *err)
{
    return regex_compile(pattern, REGEX_PLAIN, out, err) ||
           fail_within(err, "bad regular expression");
}

/* SQLite keeps a constant pattern compiled from row to row. */
static struct match find(sqlite3_context *call, sqlite3_value **arguments, int pattern_at,
                         size_t group)
{
    struct regex *regex = sqlite3_get_auxdata(call, pattern_at);
    struct match match = {0};
    struct slice pattern;
    struct error err;
    bool is_new = !regex;

    if (!sql_text_argument(call, arguments[pattern_at], &pattern) ||
        !sql_text_argument(call, arguments[1 - pattern_at], &match.text))
        return match;
    if (is_new && !compile(pattern, &regex, &err)) {
        sqlite3_result_error(call, err.text, -1);
        return match;
    }
    if (utf8_valid(match.text))
        match.result = regex_find(regex, match.text, 0, &match.span);
    if (match.result == REGEX_MATCH && !regex_group(regex, group, &match.span))
        match.result = REGEX_NO_MATCH;
    if (match.result == REGEX_GAVE_UP)
        sqlite3_result_error(call, "a regular expression took too many steps, or met bad UTF-8",
                             -1);
    if (is_new)
        sqlite3_set_auxdata(call, pattern_at, regex, free_regex);
    return match;
}

static void call_regexp(sqlite3_context *call, int count, sqlite3_value **arguments)
{
    struct match match = find(call, arguments, 0, 0);

    (void)count;
    if (match.result != REGEX_GAVE_UP)
        sqlite3_result_int(call, match.result == REGEX_MATCH);
}

static void call_extract(sqlite3_context *call, int count, sqlite3_value **arguments)
{
    struct match match =
        find(call, arguments, 1, count > 2 ? (size_t)sqlite3_value_int64(arguments[2]) : 0);
    struct slice found = slice_skip(slice_head(match.text, match.span.end), match.span.start);

    if (match.result == REGEX_MATCH)
        sqlite3_result_text(call, (const char *)found.ptr, (int)found.len, SQLITE_TRANSIENT);
}

int sql_patterns_add(sqlite3 *handle)
{
    static const struct scalar scalars[] = {
        {"regexp", 2, call_regexp},
        {"regexp_extract", 2, call_extract},
        {"regexp_extract", 3, call_extract},
        {0},
    };

    return sql_scalars_add(handle, NULL, scalars);
}

/* Where the pattern begins, if `at` names one of the functions or the operator. */
static const struct token *find_pattern(const struct token *tokens, const struct token *at)
{
    if (token_is(at, "regexp"))
        return at + 1 + token_is(at + 1, "(");
    if (!token_is(at, "regexp_extract") || !token_is(at + 1, "("))
        return NULL;
    const struct token *end = &tokens[at[1].close];

    for (at += 2; at < end; at = token_is(at, "(") ? &tokens[at->close] : at + 1)
        if (token_is(at, ","))
            return at + 1;
    return NULL;
}

/* A doubled quote is as good a pattern as the single one that it stands for. */
bool sql_patterns_lint(struct slice query, struct error *err)
{
    AUTO_BUFFER struct buffer list = buffer_new(TOKENS_MAX_BYTES);

    if (!tokens_read(query, &list, err))
        return false;
    const struct token *tokens = (const struct token *)list.ptr;

    for (const struct token *at = tokens; at->kind != TOKEN_END; at++) {
        const struct token *pattern = find_pattern(tokens, at);
        struct regex *regex = NULL;

        if (pattern && pattern->kind == TOKEN_STRING && !token_is(pattern + 1, "||") &&
            !compile(token_name(pattern), &regex, err))
            return false;
        regex_free(regex);
    }
    return true;
}
