#include "validators/table/calendar.h"

#include <inttypes.h>

#include "common/base/scan.h"
#include "validators/table/number.h"

enum { MINUTE = 60, HOUR = 3600, DAY = 86400, MEAN_MONTH = 2629746 };
enum { MAX_FRACTION_DIGITS = 9, MAX_FORMATTED = 128 };

static bool scan_fraction(struct slice *text, struct slice *fraction)
{
    struct slice digits = scan_while(text, is_digit);

    *fraction = without_trailing_zeros(digits);
    return digits.len > 0 && digits.len <= MAX_FRACTION_DIGITS;
}

static bool scan_zone(struct slice *text, struct moment *moment)
{
    bool west = scan_byte(text, '-');
    int hours, minutes = 0;

    if (!west && !scan_byte(text, '+')) {
        moment->zoned = scan_byte(text, 'Z');
        return true;
    }
    size_t before = text->len;

    if (!scan_int(text, 2, 4, &hours) || before - text->len == 3)
        return false;
    if (before - text->len == 4) {
        minutes = hours % 100;
        hours /= 100;
    } else if (scan_byte(text, ':') && !scan_int(text, 2, 2, &minutes)) {
        return false;
    }
    moment->zoned = true;
    moment->offset = (hours * HOUR + minutes * MINUTE) * (west ? -1 : 1);
    return hours < 24 && minutes < 60;
}

bool moment_scan_time(struct slice *text, struct moment *moment)
{
    if (!scan_int(text, 1, 2, &moment->hour) || !scan_byte(text, ':') ||
        !scan_int(text, 2, 2, &moment->minute))
        return false;
    if (scan_byte(text, ':') && (!scan_int(text, 2, 2, &moment->second) ||
                                 (scan_byte(text, '.') && !scan_fraction(text, &moment->fraction))))
        return false;
    return scan_zone(text, moment);
}

static inline bool is_real_day(int year, int month, int day)
{
    static const int lengths[] = {31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};

    if (year < 1 || year > 9999 || month < 1 || month > 12 || day < 1)
        return false;
    return day <= lengths[month - 1] ||
           (day == 29 && year % 4 == 0 && (year % 100 != 0 || year % 400 == 0));
}

bool moment_is_real(const struct moment *m)
{
    return is_real_day(m->year, m->month, m->day) && m->hour < 24 && m->minute < 60 &&
           m->second < 60;
}

bool calendar_is_plain_date(struct slice text)
{
    const uint8_t *at = text.ptr;
    uint64_t head;
    uint16_t tail;

    if (text.len != strlen("2026-03-31") || at[4] != '-' || at[7] != '-')
        return false;
    memcpy(&head, at, sizeof head);
    memcpy(&tail, at + sizeof head, sizeof tail);
    head = le64toh(head);
    uint64_t digits = (head & UINT32_MAX) | (head >> 8 & UINT64_C(0xFFFF) << 32) |
                      (uint64_t)le16toh(tail) << 48,
             pairs;

    return number_read_pairs(digits ^ NUMBER_EACH_BYTE * '0', &pairs) &&
           is_real_day((uint8_t)pairs * 100 + (uint8_t)(pairs >> 16), (uint8_t)(pairs >> 32),
                       (uint8_t)(pairs >> 48));
}

bool moment_is_midnight(const struct moment *m)
{
    return !m->hour && !m->minute && !m->second && !m->fraction.len;
}

struct moment moment_from_tm(const struct tm *tm)
{
    return (struct moment){.year = tm->tm_year + 1900,
                           .month = tm->tm_mon + 1,
                           .day = tm->tm_mday,
                           .hour = tm->tm_hour,
                           .minute = tm->tm_min,
                           .second = tm->tm_sec};
}

static struct moment in_utc(struct moment m)
{
    struct tm tm = {.tm_year = m.year - 1900,
                    .tm_mon = m.month - 1,
                    .tm_mday = m.day,
                    .tm_hour = m.hour,
                    .tm_min = m.minute,
                    .tm_sec = m.second - m.offset};

    timegm(&tm);
    struct moment utc = moment_from_tm(&tm);

    utc.fraction = m.fraction;
    utc.zoned = true;
    return utc;
}

/* `before` is a separator, or zero. */
static inline char *put_pair(char *at, char before, int value)
{
    if (before)
        *at++ = before;
    *at++ = (char)('0' + value / 10);
    *at++ = (char)('0' + value % 10);
    return at;
}

static void add_fraction(struct buffer *out, struct slice fraction)
{
    if (fraction.len)
        buffer_add_byte(out, '.');
    buffer_add(out, fraction);
}

void moment_write(struct moment moment, enum field_type type, struct buffer *out)
{
    bool has_time = type == FIELD_TIME || type == FIELD_DATETIME;
    char text[sizeof "2026-03-31T14:30:00"], *at = text;

    if (has_time && moment.offset)
        moment = in_utc(moment);
    if (type != FIELD_TIME)
        at = put_pair(put_pair(at, 0, moment.year / 100), 0, moment.year % 100);
    if (type != FIELD_TIME && type != FIELD_YEAR)
        at = put_pair(at, '-', moment.month);
    if (type == FIELD_DATE || type == FIELD_DATETIME)
        at = put_pair(at, '-', moment.day);
    if (has_time) {
        at = put_pair(at, type == FIELD_TIME ? 0 : 'T', moment.hour);
        at = put_pair(put_pair(at, ':', moment.minute), ':', moment.second);
    }
    buffer_add(out, slice_of(text, (size_t)(at - text)));
    if (!has_time)
        return;
    add_fraction(out, moment.fraction);
    buffer_add_text(out, moment.zoned ? "Z" : "");
}

/* Python puts a space before the time. pandas leaves out a time that is midnight in every row,
 * writes one after a date that it holds as a timestamp, and writes a year as 2024.0 in a column
 * with gaps. */
static bool scan_iso(struct slice text, enum field_type type, struct moment *moment)
{
    if (type == FIELD_TIME)
        return moment_scan_time(&text, moment) && text.len == 0;
    if (!scan_int(&text, 4, 4, &moment->year))
        return false;
    if (type == FIELD_YEAR)
        return text.len == 0 || slice_is(text, ".0");
    if (!scan_byte(&text, '-') || !scan_int(&text, 2, 2, &moment->month))
        return false;
    if (type == FIELD_YEARMONTH)
        return text.len == 0;
    if (!scan_byte(&text, '-') || !scan_int(&text, 2, 2, &moment->day))
        return false;
    if ((scan_byte(&text, 'T') || scan_byte(&text, ' ')) && !moment_scan_time(&text, moment))
        return false;
    return text.len == 0 &&
           (type == FIELD_DATETIME || (moment_is_midnight(moment) && !moment->offset));
}

/* strptime has no %f, so the pattern is applied on either side of it. */
static bool scan_formatted(struct slice text, const char *format, struct moment *moment)
{
    char copy[MAX_FORMATTED], before[MAX_FORMATTED];
    const char *split = strstr(format, "%f"), *rest;
    struct tm tm = {.tm_year = moment->year - 1900, .tm_mday = 1};
    struct slice fraction = {0};

    if (!slice_to_text(text, copy, sizeof copy) ||
        !slice_to_text(split ? slice_of(format, (size_t)(split - format)) : slice_text(format),
                       before, sizeof before) ||
        !(rest = strptime(copy, before, &tm)))
        return false;
    if (split) {
        struct slice tail = slice_skip(text, (size_t)(rest - copy));

        if (!scan_fraction(&tail, &fraction) ||
            !(rest = strptime(copy + (text.len - tail.len), split + 2, &tm)))
            return false;
    }
    *moment = moment_from_tm(&tm);
    moment->fraction = fraction;
    moment->zoned = strstr(format, "%z");
    moment->offset = (int)tm.tm_gmtoff;
    return *rest == '\0';
}

bool calendar_read(struct slice text, enum field_type type, const char *format, struct buffer *out)
{
    struct moment moment = {.year = 2000, .month = 1, .day = 1};

    if (!(format ? scan_formatted(text, format, &moment) : scan_iso(text, type, &moment)) ||
        !moment_is_real(&moment))
        return false;
    if (moment.offset && type == FIELD_DATETIME) {
        moment = in_utc(moment);
        if (!moment_is_real(&moment))
            return false;
    }
    moment_write(moment, type, out);
    return true;
}

bool calendar_format_is_valid(const char *format, enum field_type type)
{
    char used[MAX_FORMATTED] = "";
    size_t count = 0;

    if (strlen(format) >= sizeof used)
        return false;
    for (const char *at = format; (at = strchr(at, '%')); at++) {
        at += at[1] == '-' ? 2 : 1;
        if (!*at || !strchr("aAbBdefFHIjmMpSTyYz%", *at))
            return false;
        used[count++] = *at;
    }
    bool year = strpbrk(used, "yYF"), month = strpbrk(used, "mbBjF"), day = strpbrk(used, "dejF");

    if (type == FIELD_TIME)
        return strpbrk(used, "HIT");
    return year && (type == FIELD_YEAR || (month && (type == FIELD_YEARMONTH || day)));
}

static const struct duration_part {
    uint8_t letter;
    bool after_t;
    int months, seconds;
} duration_parts[] = {
    {'Y', false, 12, 0},  {'M', false, 1, 0},     {'W', false, 0, 7 * DAY}, {'D', false, 0, DAY},
    {'H', true, 0, HOUR}, {'M', true, 0, MINUTE}, {'S', true, 0, 1},
};

struct duration {
    bool negative;
    int64_t months, seconds;
    struct slice fraction;
};

static bool scan_duration(struct slice text, struct duration *out)
{
    bool after_t = false, any = false;

    *out = (struct duration){.negative = scan_byte(&text, '-')};
    if (!scan_byte(&text, 'P'))
        return false;
    for (size_t i = 0; i < COUNT(duration_parts); i++) {
        const struct duration_part *part = &duration_parts[i];

        if (part->letter == 'H' && (after_t = scan_byte(&text, 'T')))
            any = false;
        struct slice rest = text;
        int count;

        if (part->after_t != after_t || !scan_int(&rest, 1, 9, &count) ||
            (part->letter == 'S' && scan_byte(&rest, '.') &&
             !scan_fraction(&rest, &out->fraction)) ||
            !scan_byte(&rest, part->letter))
            continue;
        out->months += (int64_t)count * part->months;
        out->seconds += (int64_t)count * part->seconds;
        text = rest;
        any = true;
    }
    return any && text.len == 0;
}

static void add_part(struct buffer *out, int64_t count, char letter)
{
    if (count)
        buffer_printf(out, "%" PRId64 "%c", count, letter);
}

static void write_duration(const struct duration *d, struct buffer *out)
{
    bool zero = !d->months && !d->seconds && !d->fraction.len;

    buffer_add_text(out, d->negative && !zero ? "-P" : "P");
    add_part(out, d->months / 12, 'Y');
    add_part(out, d->months % 12, 'M');
    add_part(out, d->seconds / DAY, 'D');
    if (d->seconds % DAY || d->fraction.len || zero)
        buffer_add_byte(out, 'T');
    add_part(out, d->seconds % DAY / HOUR, 'H');
    add_part(out, d->seconds % HOUR / MINUTE, 'M');
    if (d->seconds % MINUTE || d->fraction.len || zero) {
        buffer_printf(out, "%" PRId64, d->seconds % MINUTE);
        add_fraction(out, d->fraction);
        buffer_add_byte(out, 'S');
    }
}

bool duration_read(struct slice text, struct buffer *out, double *seconds)
{
    struct duration duration;
    double fraction = 0;

    if (!scan_duration(text, &duration))
        return false;
    for (size_t i = duration.fraction.len; i-- > 0;)
        fraction = (fraction + duration.fraction.ptr[i] - '0') / 10;
    *seconds = ((double)(duration.months * MEAN_MONTH + duration.seconds) + fraction) *
               (duration.negative ? -1 : 1);
    if (out)
        write_duration(&duration, out);
    return true;
}
