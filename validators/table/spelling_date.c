/* The order of day, month and year, the names of months, and the twelve-hour clock. */
#include "common/base/names.h"
#include "common/base/scan.h"
#include "validators/table/calendar.h"
#include "validators/table/spelling.h"

enum { FIRST_SHORT_YEAR = 69 }; /* as in POSIX: 69 is 1969, and 68 is 2068 */

static const char *const months[] = {"january",  "february", "march",  "april",     "may",
                                     "june",     "july",     "august", "september", "october",
                                     "november", "december", NULL};
static const char *const weekdays[] = {"monday", "tuesday",  "wednesday", "thursday",
                                       "friday", "saturday", "sunday",    NULL};

/* One of the day, the month and the year. A month's name has no digits. */
struct part {
    int value;
    size_t digits;
};

/* From 1, for a name or at least its first three letters. 0 if it is none of them. */
static int find_name(const char *const *names, struct slice word)
{
    for (int i = 0; names[i] && word.len >= 3; i++)
        if (slice_equal_nocase(slice_head(slice_text(names[i]), word.len), word))
            return i + 1;
    return 0;
}

static bool is_separator(uint8_t byte)
{
    return byte == '-' || byte == '/' || byte == '.' || byte == ',' || byte == ' ';
}

static bool scan_word(struct slice *text, const char *word)
{
    if (!slice_equal_nocase(slice_head(*text, strlen(word)), slice_text(word)))
        return false;
    *text = slice_skip(*text, strlen(word));
    return true;
}

static bool scan_part(struct slice *text, struct part *part)
{
    struct slice word = scan_while(text, is_letter);
    size_t before = text->len;

    if (word.len) {
        *part = (struct part){.value = find_name(months, word)};
        return part->value;
    }
    if (!scan_int(text, 1, 8, &part->value))
        return false;
    part->digits = before - text->len;
    for (const char *const *ending = NAMES("st", "nd", "rd", "th", "年", "月", "日"); *ending;
         ending++)
        if (text->len && !is_separator(text->ptr[0]) && scan_word(text, *ending))
            break;
    return true;
}

static bool set_date(struct part year, struct part month, struct part day, struct moment *moment,
                     struct spelling *out)
{
    moment->year = year.value;
    moment->month = month.value;
    moment->day = day.value;
    if (year.digits == 2) {
        moment->year += year.value < FIRST_SHORT_YEAR ? 2000 : 1900;
        out->habits |= HABIT_SHORT_YEAR;
    }
    return (year.digits == 2 || year.digits == 4) && month.digits <= 2 && day.digits >= 1 &&
           day.digits <= 2;
}

/* A full year in front, or a month's name, leaves one order whatever the reading. */
static bool arrange(const struct part *p, unsigned reading, struct moment *moment,
                    struct spelling *out)
{
    bool named = !p[0].digits || !p[1].digits;

    if (p[0].digits == 4)
        return set_date(p[0], p[1], p[2], moment, out);
    if (named) {
        out->habits |= HABIT_MONTH_NAME;
        return p[0].digits ? set_date(p[2], p[1], p[0], moment, out)
                           : set_date(p[2], p[0], p[1], moment, out);
    }
    if (reading == READING_YEAR_FIRST) {
        out->habits |= HABIT_YEAR_FIRST;
        return p[2].digits == 2 && set_date(p[0], p[1], p[2], moment, out);
    }
    out->habits |= reading == READING_DAY_FIRST ? HABIT_DAY_FIRST : HABIT_MONTH_FIRST;
    return reading == READING_DAY_FIRST ? set_date(p[2], p[1], p[0], moment, out)
                                        : set_date(p[2], p[0], p[1], moment, out);
}

static bool scan_date(struct slice *text, unsigned reading, struct moment *moment,
                      struct spelling *out)
{
    struct slice rest = *text;
    struct part p[3];

    if (find_name(weekdays, scan_while(&rest, is_letter)) && scan_while(&rest, is_separator).len)
        *text = rest;
    if (!scan_part(text, &p[0]))
        return false;
    if (p[0].digits == 8) {
        out->habits |= HABIT_YEAR_FIRST;
        return set_date((struct part){p[0].value / 10000, 4},
                        (struct part){p[0].value / 100 % 100, 2},
                        (struct part){p[0].value % 100, 2}, moment, out) &&
               moment->year / 100 >= 19 && moment->year / 100 <= 21;
    }
    scan_while(text, is_separator);
    if (!scan_part(text, &p[1]))
        return false;
    scan_while(text, is_separator);
    return scan_part(text, &p[2]) && arrange(p, reading, moment, out);
}

/* Mar-26, March 2026, 03/2026 or 2026/3. */
static bool scan_month(struct slice *text, struct moment *moment, struct spelling *out)
{
    struct part a, b, day = {1, 1};

    if (!scan_part(text, &a))
        return false;
    scan_while(text, is_separator);
    if (!scan_part(text, &b))
        return false;
    out->habits |= !a.digits || !b.digits ? HABIT_MONTH_NAME : 0;
    if (a.digits == 4)
        return set_date(a, b, day, moment, out);
    return (!a.digits || b.digits == 4) && set_date(b, a, day, moment, out);
}

static bool scan_clock(struct slice *text, struct moment *moment, struct spelling *out)
{
    if (!moment_scan_time(text, moment))
        return false;
    if (!scan_byte(text, ' '))
        scan_word(text, "\u202F");
    bool afternoon = scan_word(text, "pm");

    if (afternoon || scan_word(text, "am")) {
        if (moment->hour < 1 || moment->hour > 12)
            return false;
        moment->hour = moment->hour % 12 + (afternoon ? 12 : 0);
        out->habits |= HABIT_TWELVE_HOURS;
        scan_byte(text, ' ');
    }
    if (!moment->zoned)
        moment->zoned = scan_word(text, "utc") || scan_word(text, "gmt");
    return true;
}

static bool scan_moment(struct slice text, enum field_type type, unsigned reading,
                        struct moment *moment, struct spelling *out)
{
    struct slice rest = text;

    if (type == FIELD_YEAR)
        return scan_int(&text, 4, 4, &moment->year) && text.len == 0;
    if (type == FIELD_TIME)
        return scan_clock(&text, moment, out) && text.len == 0;
    if (type == FIELD_YEARMONTH && scan_month(&rest, moment, out) && rest.len == 0)
        return true;
    if (!scan_date(&text, reading, moment, out) || (type == FIELD_YEARMONTH && moment->day != 1))
        return false;
    if (text.len == 0)
        return true;
    if (!scan_byte(&text, 'T') && scan_while(&text, is_separator).len == 0)
        return false;
    return scan_clock(&text, moment, out) && text.len == 0;
}

bool respell_date(const struct field *field, struct slice text, unsigned reading,
                  struct spelling *out)
{
    struct moment moment = {.year = 2000, .month = 1, .day = 1};
    /* Its room is its cap, so it never allocates. */
    struct buffer iso = {.ptr = out->bytes, .cap = sizeof out->bytes, .max = sizeof out->bytes};

    *out = (struct spelling){0};
    if (!scan_moment(text, field->type, reading, &moment, out) || !moment_is_real(&moment))
        return false;
    if (field->type != FIELD_TIME && field->type != FIELD_DATETIME && !moment_is_midnight(&moment))
        out->habits |= HABIT_TIME_DROPPED;
    moment_write(moment, field->type, &iso);
    out->len = iso.len;
    return true;
}

static bool is_filler(uint8_t byte)
{
    return !is_digit(byte) && !is_letter(byte);
}

bool spelling_date_pattern(const struct field *field, struct slice text, unsigned reading,
                           struct buffer *out)
{
    const char *order = reading == READING_DAY_FIRST     ? "dmyHMSf"
                        : reading == READING_MONTH_FIRST ? "mdyHMSf"
                                                         : "ymdHMSf";
    AUTO_BUFFER struct buffer iso = buffer_new(KIB);
    struct spelling spelling;

    if (!respell_date(field, text, reading, &spelling))
        return false;
    for (struct slice rest = text; rest.len;) {
        struct slice digits = scan_while(&rest, is_digit), word = scan_while(&rest, is_letter);
        bool is_half =
            slice_equal_nocase(word, SLICE("am")) || slice_equal_nocase(word, SLICE("pm"));

        if (digits.len && !*order)
            return false;
        if (digits.len && *order == 'H' && spelling.habits & HABIT_TWELVE_HOURS)
            buffer_add_text(out, "%I");
        else if (digits.len)
            buffer_printf(out, "%%%c", *order == 'y' && digits.len == 4 ? 'Y' : *order);
        order += digits.len > 0;
        buffer_add(out, is_half ? SLICE("%p") : find_name(weekdays, word) ? SLICE("%a") : word);
        buffer_add(out, scan_while(&rest, is_filler));
    }
    return !out->failed && calendar_read(text, field->type, buffer_text(out), &iso);
}
