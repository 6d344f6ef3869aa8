#include "validators/table/cell_format.h"

#include <math.h>
#include <stdio.h>

#include "common/base/utf8.h"
#include "validators/lib/archive/member.h"
#include "validators/table/calendar.h"
#include "validators/table/currency.h"
#include "validators/table/number.h"

enum { MAX_FORMAT_ID = 4096, MAX_STYLES = 1 << 20, MAX_CODE = 256, MAX_ZEROS = 40, SECTIONS = 3 };
enum { DAY_SECONDS = 86400, LAST_SERIAL = 2958465 };
enum { UNIX_EPOCH_SERIAL = 25569, DAYS_TO_1904 = 1462, SERIAL_OF_FALSE_LEAP_DAY = 60 };
enum { BELOW = 1, EQUAL = 2, ABOVE = 4 };

/* A format has a section for positive numbers, then negative ones and zero, unless it gives
 * conditions such as [>=1000]. */
struct section {
    struct shown shown;
    unsigned condition; /* how a number must compare with `bound`; 0 for none */
    double bound;
};

struct cell_format {
    bool is_date;
    bool is_time;  /* of day, with no date */
    uint8_t zeros; /* the width of a format such as 00000 */
    size_t count;
    struct section sections[SECTIONS];
};

struct cell_formats {
    struct cell_format by_id[MAX_FORMAT_ID];
    struct buffer styles; /* the uint16_t id of each */
    bool from_1904;
};

/* ECMA-376 fixes the formats with the lowest ids, and a file does not list them. */
bool cell_formats_open(struct cell_formats **out, struct error *err)
{
    static const struct {
        unsigned first, last;
        bool is_time;
    } ranges[] = {{14, 17, false}, {18, 21, true}, {22, 22, false}, {27, 31, false}, {32, 33, true},
                  {34, 36, false}, {45, 45, true}, {47, 47, true},  {50, 58, false}};

    if (!(*out = calloc(1, sizeof **out)))
        return fail_memory(err);
    (*out)->styles = buffer_new(MAX_STYLES * sizeof(uint16_t));
    for (size_t i = 0; i < COUNT(ranges); i++)
        for (unsigned id = ranges[i].first; id <= ranges[i].last; id++)
            (*out)->by_id[id] =
                (struct cell_format){.is_date = !ranges[i].is_time, .is_time = ranges[i].is_time};
    return true;
}

void cell_formats_free(struct cell_formats **formats)
{
    if (*formats)
        buffer_free(&(*formats)->styles);
    free(TAKE(*formats));
}

void cell_formats_use_1904(struct cell_formats *formats)
{
    formats->from_1904 = true;
}

/* One section, as it is read. */
struct reader {
    struct section *section;
    struct buffer words; /* the text around the digits, less spaces and punctuation */
    bool *seen;          /* letters that are codes, and not text */
    bool has_digits, has_minus, is_scaled;
};

static void add_literal(struct reader *reader, struct slice text)
{
    uint32_t code;

    while (utf8_take(&text, &code)) {
        bool is_minus = code == '-' || code == '(' || code == 0x2212;

        reader->has_minus |= is_minus && !reader->has_digits && !reader->words.len;
        if (!is_minus && code != 0xA0 && code != 0x2013 && (code < 0x2000 || code > 0x202F) &&
            (code > INT8_MAX || is_letter((uint8_t)code) || code == '$'))
            utf8_add(&reader->words, code);
    }
}

/* [$€-407] is a currency, [>=1000] a condition, and [Red] a colour. */
static void read_bracket(struct reader *reader, struct slice inside)
{
    struct section *section = reader->section;
    struct slice symbol;

    if (scan_byte(&inside, '$')) {
        slice_split(&inside, '-', &symbol);
        add_literal(reader, symbol);
        return;
    }
    unsigned condition = scan_byte(&inside, '<') ? BELOW : 0;

    condition |= scan_byte(&inside, '>') ? ABOVE : 0;
    condition |= scan_byte(&inside, '=') ? EQUAL : 0;
    if (condition)
        *section = (struct section){.condition = condition, .bound = number_approximate(inside)};
}

static void read_section(struct reader *reader, struct slice *code)
{
    struct slice before, text;
    uint32_t each, last = 0;

    for (; before = *code, utf8_take(code, &each) && each != ';'; last = each) {
        if (each == '"' || each == '[') {
            slice_split(code, each == '[' ? ']' : '"', &text);
            (each == '[' ? read_bracket : add_literal)(reader, text);
        } else if (each == '\\' || each == '_' || each == '*') {
            bool is_shown = each == '\\';

            before = *code;
            if (utf8_take(code, &each) && is_shown)
                add_literal(reader, slice_head(before, before.len - code->len));
        } else if (each == '0' || each == '#' || each == '?') {
            reader->has_digits = true;
            reader->is_scaled = false;
        } else if (each <= INT8_MAX && is_letter((uint8_t)each)) {
            reader->seen[each | 0x20] = true;
        } else {
            reader->is_scaled |= each == ',' && (last == '0' || last == '#');
            add_literal(reader, slice_head(before, before.len - code->len));
        }
    }
}

static bool strip_word(struct slice *words, const char *word)
{
    size_t rest = words->len < 2 ? 0 : words->len - 2;

    if (slice_equal_nocase(slice_skip(*words, rest), slice_text(word)))
        words->len = rest;
    else if (slice_equal_nocase(slice_head(*words, 2), slice_text(word)))
        *words = slice_skip(*words, 2);
    else
        return false;
    return true;
}

/* In a format that divides, as 0.0,,"M" does, the words are about the display alone. */
static void conclude(const struct reader *reader, const struct cell_format *format)
{
    struct shown *out = &reader->section->shown;
    bool is_for_negatives =
        reader->section->condition ? reader->section->condition & BELOW : format->count == 1;
    struct slice words = reader->is_scaled ? SLICE("") : buffer_slice(&reader->words);

    if (!currency_is_code(words) && strip_word(&words, "cr"))
        out->sign = SHOWN_CREDIT;
    else if (!currency_is_code(words) && strip_word(&words, "dr"))
        out->sign = SHOWN_DEBIT;
    else if (reader->has_minus && reader->has_digits && !is_for_negatives && !format->count)
        out->sign = SHOWN_MINUS;
    else if (!reader->has_minus && format->count == 1 &&
             format->sections[0].shown.sign == SHOWN_MINUS)
        out->sign = SHOWN_PLUS; /* as in -0;0, which turns every sign */
    out->hides_minus = is_for_negatives && !reader->has_minus;
    words = utf8_head(words, sizeof out->currency.text - 1);
    if (!slice_to_text(words, out->currency.text, sizeof out->currency.text))
        out->currency.text[0] = '\0';
}

void cell_formats_define(struct cell_formats *formats, uint64_t id, struct slice code)
{
    struct cell_format format = {0};
    struct slice zeros = code;
    bool seen[INT8_MAX + 1] = {0};

    if (id >= MAX_FORMAT_ID)
        return;
    while (scan_byte(&zeros, '0'))
        continue;
    format.zeros = !zeros.len && code.len <= MAX_ZEROS ? (uint8_t)code.len : 0;
    for (; format.count < SECTIONS && code.len; format.count++) {
        struct section *section = &format.sections[format.count];
        struct reader reader = {section, buffer_new(MAX_CODE), .seen = seen};

        read_section(&reader, &code);
        conclude(&reader, &format);
        buffer_free(&reader.words);
    }
    format.is_date = seen['y'] || seen['d'] || (seen['m'] && !seen['h'] && !seen['s']);
    format.is_time = !format.is_date && seen['h'];
    formats->by_id[id] = format;
}

bool cell_formats_add_style(struct cell_formats *formats, uint64_t id, struct error *err)
{
    uint16_t known = id < MAX_FORMAT_ID ? (uint16_t)id : 0;

    buffer_add(&formats->styles, slice_of(&known, sizeof known));
    return !formats->styles.failed || refuse(err, "it has too many cell styles");
}

static const struct section *section_for(const struct cell_format *format, double value)
{
    const struct section *sections = format->sections;

    for (size_t i = 0; i + 1 < format->count; i++) {
        unsigned usual = i ? BELOW : format->count == SECTIONS ? ABOVE : ABOVE | EQUAL;
        double bound = sections[i].bound;

        if ((sections[i].condition ? sections[i].condition : usual) & (value < bound   ? BELOW
                                                                       : value > bound ? ABOVE
                                                                                       : EQUAL))
            return &sections[i];
    }
    return &sections[format->count - 1];
}

/* To the nearest second. The 1900 system counts a 29 February 1900, which never was. */
static void show_date(const struct cell_formats *formats, double serial, bool is_time,
                      struct buffer *out)
{
    if (formats->from_1904)
        serial += DAYS_TO_1904;
    else if (serial < SERIAL_OF_FALSE_LEAP_DAY)
        serial++;
    time_t seconds = llround((serial - UNIX_EPOCH_SERIAL) * DAY_SECONDS);
    struct tm tm = {0};

    gmtime_r(&seconds, &tm);
    enum field_type type = seconds % DAY_SECONDS ? FIELD_DATETIME : FIELD_DATE;

    moment_write(moment_from_tm(&tm), is_time ? FIELD_TIME : type, out);
}

bool cell_formats_show(const struct cell_formats *formats, struct slice stored, uint64_t style,
                       struct buffer *out, struct cell_note *note)
{
    enum { SHOWN_DIGITS = 15 };
    const uint16_t *ids = (const uint16_t *)formats->styles.ptr;
    const struct cell_format *format =
        &formats->by_id[style < formats->styles.len / sizeof *ids ? ids[style] : 0];
    struct number number;
    char rounded[32];

    *note = (struct cell_note){.native = true};
    if (!number_scan(stored, &number))
        return false;
    if (format->is_date || format->is_time) {
        double serial = number_approximate(stored);

        if (serial >= 0 && serial < LAST_SERIAL) {
            show_date(formats, serial, format->is_time && serial < 1, out);
            return true;
        }
    }
    /* A spreadsheet shows 15 digits, and stores two more of binary noise. */
    if (number.fraction.len && number.whole.len + number.fraction.len > SHOWN_DIGITS) {
        snprintf(rounded, sizeof rounded, "%.*g", SHOWN_DIGITS, number_approximate(stored));
        if (!number_scan(slice_text(rounded), &number))
            return false;
    }
    if (!number.negative && !number.fraction.len && !number.exponent)
        for (size_t width = number.whole.len; width < format->zeros; width++)
            buffer_add_byte(out, '0');
    number_write(&number, out);
    const struct shown *shown =
        format->count ? &section_for(format, number_approximate(stored))->shown : NULL;

    note->shown = shown && (shown->sign || shown->currency.text[0]) ? shown : NULL;
    return true;
}
