#include "common/base/units.h"

#include <inttypes.h>
#include <stdio.h>

#include "common/base/clock.h"

/* Within a unit, units_format takes the first suffix that fits. */
static const struct suffix {
    enum unit unit;
    const char *text;
    uint64_t factor;
} suffixes[] = {
    {UNIT_COUNT, "", 1},
    {UNIT_BYTES, "GiB", GIB},
    {UNIT_BYTES, "MiB", MIB},
    {UNIT_BYTES, "KiB", KIB},
    {UNIT_BYTES, "B", 1},
    {UNIT_BYTES, "", 1},
    {UNIT_BYTES, "GB", 1000000000},
    {UNIT_BYTES, "MB", 1000000},
    {UNIT_BYTES, "kB", 1000},
    {UNIT_MILLISECONDS, "d", DAY_MS},
    {UNIT_MILLISECONDS, "h", HOUR_MS},
    {UNIT_MILLISECONDS, "m", MINUTE_MS},
    {UNIT_MILLISECONDS, "s", SECOND_MS},
    {UNIT_MILLISECONDS, "ms", 1},
};

/* Far beyond any real limit, and low enough that sums of quantities cannot overflow. */
#define QUANTITY_MAX (UINT64_C(1) << 56)

bool units_parse(enum unit unit, struct slice text, uint64_t *out)
{
    size_t digits = 0;
    uint64_t number;

    while (digits < text.len && text.ptr[digits] >= '0' && text.ptr[digits] <= '9')
        digits++;
    if (!slice_to_u64(slice_head(text, digits), &number))
        return false;
    text = slice_trim(slice_skip(text, digits));
    for (const struct suffix *suffix = suffixes; suffix < suffixes + COUNT(suffixes); suffix++)
        if (suffix->unit == unit && slice_equal_nocase(text, slice_text(suffix->text)))
            return !__builtin_mul_overflow(number, suffix->factor, out) && *out <= QUANTITY_MAX;
    return false;
}

struct quantity units_format(enum unit unit, uint64_t value)
{
    const struct suffix *suffix = suffixes;
    struct quantity out;

    while (suffix->unit != unit || value % suffix->factor != 0)
        suffix++;
    snprintf(out.text, sizeof out.text, "%" PRIu64 "%s", value / suffix->factor, suffix->text);
    return out;
}

const char *units_example(enum unit unit)
{
    static const char *const examples[] = {
        [UNIT_COUNT] = "a whole number",
        [UNIT_BYTES] = "a size such as 512KiB, 64MiB or 2GiB",
        [UNIT_MILLISECONDS] = "a duration such as 500ms, 90s, 15m, 24h or 30d",
    };

    return examples[unit];
}

struct quantity units_round_bytes(uint64_t bytes)
{
    static const char *const units[] = {"kB", "MB", "GB", "TB"};
    double amount = (double)bytes / 1000;
    struct quantity out;
    size_t unit = 0;

    for (; amount >= 999.95 && unit + 1 < COUNT(units); unit++)
        amount /= 1000;
    if (bytes < 1000)
        snprintf(out.text, sizeof out.text, "%d byte%s", (int)bytes, bytes == 1 ? "" : "s");
    else
        snprintf(out.text, sizeof out.text, "%.1f %s", amount, units[unit]);
    return out;
}
