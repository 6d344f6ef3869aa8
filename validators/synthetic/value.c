#include "validators/synthetic/value.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/param.h>
#include <time.h>

#include "common/base/clock.h"
#include "common/base/decimal.h"
#include "common/base/names.h"
#include "validators/synthetic/example.h"
#include "validators/synthetic/pattern.h"

enum { VALUE_MAX_BYTES = 64 * 1024, UNSCALED_DECIMALS = 3, FIRST_NUMBER = 1001, MAX_REPEATS = 64 };
#define DAY_S (DAY_MS / SECOND_MS)
#define FIRST_MOMENT INT64_C(1708853400) /* 2024-02-25T09:30:00Z: a leap day is near */

/* Ids that careless code reads as numbers, as missing values, or as each other. */
static const char *const awkward[] = {
    "00042",
    "NA",
    "42",
    "1E5",
    "A,17",
    "null",
    "inv-7",
    "1.10",
    "1.1",
    "INV-7",
    "Müller-Ø3",
    "5\" pipe",
    "90071992547409931234",
};

typedef void maker_fn(const struct field *field, const struct wish *wish, struct buffer *out);

/* Values that differ only by a number in the middle. */
static const struct shape {
    enum field_type type;
    const char *format, *before, *after;
} shapes[] = {
    {FIELD_STRING, "email", "person", "@example.org"},
    {FIELD_STRING, "uri", "https://example.org/", ""},
    {FIELD_STRING, "binary", "QUJD", ""},
    {FIELD_STRING, "uuid", "5f0c1e2d-7a3b-4c9d-8e6f-a1b2c3d4", ""},
    {FIELD_DURATION, NULL, "PT", "M"},
    {FIELD_GEOPOINT, NULL, "-1.", ", 51.75"},
    {FIELD_GEOPOINT, "array", "[-1.", ", 51.75]"},
    {FIELD_GEOPOINT, "object", "{\"lon\": -1.", ", \"lat\": 51.75}"},
    {FIELD_GEOJSON, NULL, "{\"type\": \"Point\", \"coordinates\": [-1.", ", 51.75]}"},
    {FIELD_GEOJSON, "topojson",
     "{\"type\": \"Topology\", \"objects\": {}, \"arcs\": [], \"n\": ", "}"},
    {FIELD_OBJECT, NULL, "{\"n\": ", "}"},
    {FIELD_ARRAY, NULL, "[", "]"},
};

static const struct calendar {
    const char *format;
    int64_t step_s;
} calendars[FIELD_ANY + 1] = {
    [FIELD_DATE] = {"%Y-%m-%d", DAY_S},
    [FIELD_TIME] = {"%H:%M:%S", 61},
    [FIELD_DATETIME] = {"%Y-%m-%dT%H:%M:%S", 25 * 3600 + 61},
    [FIELD_YEAR] = {"%Y", 366 * DAY_S},
    [FIELD_YEARMONTH] = {"%Y-%m", 31 * DAY_S},
};

static const struct shape *find_shape(const struct field *field)
{
    for (const struct shape *shape = shapes; shape < shapes + COUNT(shapes); shape++)
        if (shape->type == field->type &&
            slice_equal(slice_text(shape->format), slice_text(field->format)))
            return shape;
    return NULL;
}

/* The example that the value is to resemble, or NULL, and how many steps it is from that. */
static const char *example_for(const struct wish *wish, uint64_t *step)
{
    size_t count = json_array_size(wish->examples);

    *step = count ? wish->ordinal / count : 0;
    return count ? json_string_value(json_array_get(wish->examples, wish->ordinal % count)) : NULL;
}

static bool length_fits(const struct constraints *limits, struct slice text)
{
    size_t characters = 0;

    for (size_t i = 0; i < text.len; i++)
        characters += (text.ptr[i] & 0xC0) != 0x80;
    return characters >= limits->min_length && characters <= limits->max_length;
}

static void make_matching(const struct field *field, const struct wish *wish, struct buffer *out)
{
    const struct constraints *limits = &field->constraints;

    /* 4, 5 ... 64, then 3, 2, 1. */
    for (unsigned i = 4; i < MAX_REPEATS + 4; i++) {
        unsigned repeats = i <= MAX_REPEATS ? i : MAX_REPEATS + 4 - i;

        buffer_clear(out);
        if (!pattern_example(slice_text(limits->pattern), wish->ordinal, repeats, wish->effort,
                             out))
            break;
        if (length_fits(limits, buffer_slice(out)))
            return;
    }
    buffer_clear(out);
    buffer_printf(out, "x%" PRIu64, wish->ordinal);
}

/* A column that may never be released gets no text that an output could hold by chance. */
static const char *awkward_id(const struct field *field, const struct wish *wish)
{
    if (!wish->identifies || field->never_release || wish->ordinal % 2 ||
        wish->ordinal / 2 >= COUNT(awkward))
        return NULL;
    const char *id = awkward[wish->ordinal / 2];

    return length_fits(&field->constraints, slice_text(id)) &&
                   names_find(field->missing_values, id) < 0
               ? id
               : NULL;
}

static void make_text(const struct field *field, const struct wish *wish, struct buffer *out)
{
    const struct constraints *limits = &field->constraints;
    const char *id = awkward_id(field, wish);
    char pattern[64];
    uint64_t step;
    const char *example = example_for(wish, &step);

    if (example &&
        (example_vary(example, step, wish->identifies, out) || !step || !wish->identifies))
        return;
    buffer_clear(out);
    if (limits->pattern) {
        make_matching(field, wish, out);
        return;
    }
    if (id)
        buffer_add_text(out, id);
    else
        buffer_printf(out, "%s-%03" PRIu64, field->name, wish->ordinal);
    if (length_fits(limits, buffer_slice(out)))
        return;
    buffer_clear(out);
    snprintf(pattern, sizeof pattern, "[A-Z]{%" PRIu64 "}",
             MAX(limits->min_length, MIN(limits->max_length, 8)));
    out->failed |= !pattern_example(slice_text(pattern), wish->ordinal, 0, wish->effort, out);
}

/* Moves `*bound` to the constraint, if the field has it in either form. */
static void read_bound(const char *inclusive, const char *exclusive, unsigned scale, int inward,
                       int64_t *bound)
{
    int64_t value;

    if (inclusive && decimal_parse(slice_text(inclusive), scale, &value))
        *bound = value;
    if (exclusive && decimal_parse(slice_text(exclusive), scale, &value) &&
        !__builtin_add_overflow(value, inward, &value))
        *bound = value;
}

/* `value` if it is in the range, and otherwise a value there that still depends on it. */
static int64_t wrap(int64_t value, int64_t least, int64_t most)
{
    uint64_t span = (uint64_t)most - (uint64_t)least + 1;

    if ((value >= least && value <= most) || least > most)
        return value;
    uint64_t offset = (uint64_t)llabs(value) % span;

    return (int64_t)(value < least ? (uint64_t)least + offset : (uint64_t)most - offset);
}

static void make_number(const struct field *field, const struct wish *wish, struct buffer *out)
{
    const struct constraints *limits = &field->constraints;
    unsigned scale = field_is_amount(field) ? field->scale : UNSCALED_DECIMALS;
    int64_t least = INT64_MIN, most = INT64_MAX;

    read_bound(limits->minimum, limits->exclusive_minimum, scale, 1, &least);
    read_bound(limits->maximum, limits->exclusive_maximum, scale, -1, &most);
    int64_t minor = wish->identifies ? FIRST_NUMBER + (int64_t)wish->ordinal : wish->minor, given;
    uint64_t step;
    const char *example = example_for(wish, &step);

    /* After the examples, an amount goes on to the awkward ones. An id counts up from them, and any
     * other integer, which may be a code or a year, stays among them. */
    if (example && decimal_parse(slice_text(example), scale, &given) &&
        (!step || wish->identifies || field->type == FIELD_INTEGER) &&
        !__builtin_add_overflow(given, wish->identifies ? step : 0, &given))
        minor = given;

    buffer_add_text(out, decimal_format(wrap(minor, least, most), scale).text);
}

static bool read_moment(const char *text, const char *format, int64_t *out)
{
    struct tm moment = {.tm_year = 124, .tm_mon = 1, .tm_mday = 1};

    if (!text || !strptime(text, format, &moment))
        return false;
    *out = timegm(&moment);
    return true;
}

/* A directive at a time, since strftime has no %f. */
static void add_moment(const char *format, int64_t seconds, struct buffer *out)
{
    time_t when = seconds;
    struct tm moment;

    gmtime_r(&when, &moment);
    for (; *format; format++) {
        char field[] = {'%', format[1], '\0'}, text[64] = "000000";

        if (*format != '%' || !format[1]) {
            buffer_add_byte(out, (uint8_t)*format);
            continue;
        }
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wformat-nonliteral"
        if (*++format != 'f' && strftime(text, sizeof text, field, &moment) == 0)
            text[0] = '\0';
#pragma GCC diagnostic pop
        buffer_add_text(out, text);
    }
}

static bool read_limit(const char *text, const char *format, const char *iso, int64_t *out)
{
    return read_moment(text, iso, out) || read_moment(text, format, out);
}

static void make_moment(const struct field *field, const struct wish *wish, struct buffer *out)
{
    const struct calendar *calendar = &calendars[field->type];
    const struct constraints *limits = &field->constraints;
    const char *iso = calendar->format;
    const char *format = field->format && strchr(field->format, '%') ? field->format : iso;
    int64_t step = calendar->step_s, first = FIRST_MOMENT, last = 0;
    bool has_first = read_limit(limits->minimum, format, iso, &first);
    bool has_last = read_limit(limits->maximum, format, iso, &last);

    if (read_limit(limits->exclusive_minimum, format, iso, &first) && (has_first = true))
        first += step;
    if (read_limit(limits->exclusive_maximum, format, iso, &last) && (has_last = true))
        last -= step;
    uint64_t steps;
    int64_t given;

    if (read_limit(example_for(wish, &steps), format, iso, &given)) {
        given += (int64_t)steps * step;
        if ((!has_first || given >= first) && (!has_last || given <= last)) {
            add_moment(format, given, out);
            return;
        }
    }
    uint64_t count = has_first && has_last ? (uint64_t)(MAX(last - first, 0) / step) + 1 : 5000;
    int64_t offset = (int64_t)(wish->ordinal % count) * step;

    add_moment(format, has_last && !has_first ? last - offset : first + offset, out);
}

static void make_boolean(const struct field *field, const struct wish *wish, struct buffer *out)
{
    const char *const *words = wish->ordinal % 2 ? field->true_values : field->false_values;

    buffer_add_text(out, words && words[0] ? words[0] : wish->ordinal % 2 ? "true" : "false");
}

static maker_fn *const makers[FIELD_ANY + 1] = {
    [FIELD_NUMBER] = make_number,    [FIELD_INTEGER] = make_number, [FIELD_BOOLEAN] = make_boolean,
    [FIELD_DATE] = make_moment,      [FIELD_TIME] = make_moment,    [FIELD_DATETIME] = make_moment,
    [FIELD_YEARMONTH] = make_moment, [FIELD_YEAR] = make_moment,
};

json_t *value_make(const struct field *field, const struct wish *wish)
{
    AUTO_BUFFER struct buffer text = buffer_new(VALUE_MAX_BYTES);
    const char *const *choices = field->constraints.choices;
    const struct shape *shape = find_shape(field);
    size_t count = 0;

    while (choices && choices[count])
        count++;
    uint64_t step;
    const char *example = example_for(wish, &step);

    if (count)
        return json_string(example && !step && names_find(choices, example) >= 0
                               ? example
                               : choices[wish->ordinal % count]);
    if (shape && !field->constraints.pattern && !(example && (!step || !wish->identifies)))
        return json_sprintf("%s%" PRIu64 "%s", shape->before, FIRST_NUMBER + wish->ordinal,
                            shape->after);
    (makers[field->type] ? makers[field->type] : make_text)(field, wish, &text);
    return json_string(text.failed ? "" : buffer_text(&text));
}
