#include "validators/rules/sql_functions.h"

#include "common/base/decimal.h"
#include "common/base/scan.h"
#include "validators/rules/sql_arithmetic.h"

enum { MAX_EXPONENT = 1000 };

static bool read_exponent(struct slice text, int64_t *out)
{
    uint64_t size;

    *out = 0;
    if (!slice_strip_prefix(&text, SLICE("e")) && !slice_strip_prefix(&text, SLICE("E")))
        return text.len == 0;
    bool is_negative = scan_sign(&text);

    if (!slice_to_u64(text, &size) || size > MAX_EXPONENT)
        return false;
    *out = is_negative ? -(int64_t)size : (int64_t)size;
    return true;
}

bool sql_minor(struct slice text, unsigned scale, int64_t *minor)
{
    text = slice_trim(text);
    int sign = scan_sign(&text) ? -1 : 1;
    struct slice whole = scan_while(&text, is_digit);
    struct slice fraction =
        slice_strip_prefix(&text, SLICE(".")) ? scan_while(&text, is_digit) : SLICE("");
    int64_t written = (int64_t)(whole.len + fraction.len), exponent;

    if (written == 0 || !read_exponent(text, &exponent))
        return false;
    int64_t kept = (int64_t)whole.len + exponent + scale; /* the digits down to the smallest unit */

    *minor = 0;
    for (int64_t i = 0; i < written || i < kept; i++) {
        size_t at = (size_t)i;
        int digit = i >= written
                        ? 0
                        : (at < whole.len ? whole.ptr[at] : fraction.ptr[at - whole.len]) - '0';

        if (i >= kept ? digit != 0
                      : __builtin_mul_overflow(*minor, 10, minor) ||
                            __builtin_add_overflow(*minor, sign * digit, minor))
            return false;
    }
    return true;
}

/* What is not exact becomes text and not NULL, so that `minor(...) <> total` still catches it. */
static void call_minor(sqlite3_context *call, int count, sqlite3_value **arguments)
{
    int64_t scale = sqlite3_value_int64(arguments[1]), minor;
    struct slice text;

    (void)count;
    if (sqlite3_value_type(arguments[1]) != SQLITE_INTEGER || scale < 0 ||
        scale > DECIMAL_MAX_SCALE)
        sqlite3_result_error(call, SQL_BAD_SCALE, -1);
    else if (!sql_text_argument(call, arguments[0], &text))
        return;
    else if (sql_minor(text, (unsigned)scale, &minor))
        sqlite3_result_int64(call, minor);
    else
        sqlite3_result_text(call, "not exact", -1, SQLITE_STATIC);
}

static void call_parent(sqlite3_context *call, int count, sqlite3_value **arguments)
{
    struct slice path;

    (void)count;
    if (!sql_text_argument(call, arguments[0], &path))
        return;
    const uint8_t *slash = memrchr(path.ptr, '/', path.len);

    if (slash)
        sqlite3_result_text(call, (const char *)path.ptr, (int)(slash - path.ptr),
                            SQLITE_TRANSIENT);
}

int sql_functions_add(sqlite3 *handle)
{
    static const struct scalar scalars[] = {
        {"minor", 2, call_minor}, {"parent", 1, call_parent}, {0}};
    int code = sql_scalars_add(handle, NULL, scalars);

    return code == SQLITE_OK ? sql_patterns_add(handle) : code;
}
