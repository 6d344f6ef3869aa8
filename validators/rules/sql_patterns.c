/* regexp(pattern, text), which is also the operator REGEXP, and regexp_extract(text, pattern). */
#include "common/base/utf8.h"
#include "validators/lib/regex/regex.h"
#include "validators/rules/sql_arithmetic.h"
#include "validators/rules/sql_functions.h"

struct match {
    struct slice text;
    struct span span;
    enum regex_result result; /* REGEX_GAVE_UP also where the call has its result already */
};

static void free_regex(void *regex)
{
    regex_free(regex);
}

static bool compile(sqlite3_context *call, struct slice pattern, struct regex **out)
{
    struct error err;

    if (regex_compile(pattern, REGEX_ECMASCRIPT, out, &err))
        return true;
    error_prefix(&err, "bad regular expression");
    sqlite3_result_error(call, err.text, -1);
    return false;
}

/* SQLite keeps a constant pattern compiled from row to row. */
static struct match find(sqlite3_context *call, sqlite3_value **arguments, int pattern_at)
{
    struct regex *regex = sqlite3_get_auxdata(call, pattern_at);
    struct match match = {0};
    struct slice pattern;
    bool is_new = !regex;

    if (!sql_text_argument(call, arguments[pattern_at], &pattern) ||
        !sql_text_argument(call, arguments[1 - pattern_at], &match.text) ||
        (is_new && !compile(call, pattern, &regex)))
        return match;
    if (utf8_valid(match.text))
        match.result = regex_find(regex, match.text, 0, &match.span);
    if (match.result == REGEX_GAVE_UP)
        sqlite3_result_error(call, "a regular expression took too many steps, or met bad UTF-8",
                             -1);
    if (is_new)
        sqlite3_set_auxdata(call, pattern_at, regex, free_regex);
    return match;
}

static void call_regexp(sqlite3_context *call, int count, sqlite3_value **arguments)
{
    struct match match = find(call, arguments, 0);

    (void)count;
    if (match.result != REGEX_GAVE_UP)
        sqlite3_result_int(call, match.result == REGEX_MATCH);
}

static void call_extract(sqlite3_context *call, int count, sqlite3_value **arguments)
{
    struct match match = find(call, arguments, 1);
    struct slice found = slice_skip(slice_head(match.text, match.span.end), match.span.start);

    (void)count;
    if (match.result == REGEX_MATCH)
        sqlite3_result_text(call, (const char *)found.ptr, (int)found.len, SQLITE_TRANSIENT);
}

int sql_patterns_add(sqlite3 *handle)
{
    static const struct scalar scalars[] = {
        {"regexp", 2, call_regexp},
        {"regexp_extract", 2, call_extract},
        {0},
    };

    return sql_scalars_add(handle, NULL, scalars);
}
