#include "renderer/chart/lettering.h"

#include <math.h>
#include <stdio.h>

#include "common/base/utf8.h"

#define ELLIPSIS "…"

enum { LABEL_BYTES = 200, FIRST_WIDE_CHARACTER = 0x2E80 };

static double character_width(uint32_t code)
{
    if (code >= 0x80)
        return CHART_TEXT_SIZE * (code >= FIRST_WIDE_CHARACTER || code == 0x2026 ? 1.05 : 0.68);
    if (strchr(" .,:;'|!-()/ijlftrI", (int)code))
        return CHART_TEXT_SIZE * 0.35;
    if (strchr("mwMW@%&", (int)code))
        return CHART_TEXT_SIZE * 0.93;
    return CHART_TEXT_SIZE * (code >= 'A' && code <= 'Z' ? 0.68 : 0.6);
}

double label_width(const char *text)
{
    double width = 0;
    uint32_t code;

    for (struct slice rest = slice_text(text); utf8_take(&rest, &code);)
        width += character_width(code);
    return width;
}

static struct label label_with(struct slice head, bool is_cut)
{
    struct label label;

    snprintf(label.text, sizeof label.text, "%.*s%s", SLICE_ARGS(head), is_cut ? ELLIPSIS : "");
    for (char *at = label.text; (at = strpbrk(at, "\n\t"));)
        *at = ' ';
    return label;
}

struct label label_of(const struct column *column, const struct value *value)
{
    AUTO_BUFFER struct buffer scratch = buffer_new(SPELL_MAX_BYTES);
    struct slice text = value_spell(column, value, &scratch);

    return label_with(utf8_head(text, LABEL_BYTES), text.len > LABEL_BYTES);
}

static struct slice head_within(const char *text, double room)
{
    struct slice whole = utf8_head(slice_text(text), LABEL_BYTES), rest = whole;
    size_t len = 0;

    for (uint32_t code; utf8_take(&rest, &code) && (room -= character_width(code)) >= -0.01;)
        len = whole.len - rest.len;
    return slice_head(whole, len);
}

struct label label_fit(const char *text, double room)
{
    struct slice head = head_within(text, room);

    if (!text[head.len])
        return label_with(head, false);
    return label_with(slice_trim(head_within(text, room - label_width(ELLIPSIS))), true);
}

struct label label_wrap(const char *text, double room, const char **rest)
{
    size_t fitting = head_within(text, room).len, len = fitting;

    while (len && text[len] && text[len] != ' ')
        len--;
    len = len ? len : fitting;
    *rest = text + len + (text[len] == ' ');
    return label_with(slice_of(text, len), false);
}

struct scale scale_over(const struct column *column, double low, double high, double steps)
{
    /* Past this, a double could not tell one tick from the next. */
    double least = fmax(fabs(low), fabs(high)) * 1e-9;
    double span = high > low ? fmax(high - low, least) : fmax(fabs(high), 1);
    double rough = fmax(span / fmax(steps, 1), pow(10, -(double)column->scale));
    struct scale scale = {.exponent = (int)floor(log10(rough) + 1e-9)};
    double leading = rough / pow(10, scale.exponent);

    scale.digit = leading <= 1.001 ? 1 : leading <= 2 ? 2 : 5;
    if (leading > 5)
        scale = (struct scale){.digit = 1, .exponent = scale.exponent + 1};
    /* A value a hair past a tick is not worth another step. */
    scale.first = (int64_t)floor(low / scale_tick(&scale, 1) + 0.01);
    scale.last = (int64_t)ceil(high / scale_tick(&scale, 1) - 0.01);
    if (scale.last <= scale.first)
        scale.last = scale.first + 1;
    return scale;
}

double scale_tick(const struct scale *scale, int64_t step)
{
    return (double)step * scale->digit * pow(10, scale->exponent);
}

struct label scale_label(const struct scale *scale, const struct column *column, int64_t step)
{
    struct column ticks = *column;
    int places = -scale->exponent - (column->display->format == FORMAT_PERCENT ? 2 : 0);
    struct value value = value_number((sum_t)step * scale->digit);

    ticks.scale = scale->exponent < 0 ? (unsigned)-scale->exponent : 0;
    ticks.decimals = places > 0 ? (unsigned)places : 0;
    for (int i = 0; i < scale->exponent; i++)
        value.minor *= 10;
    return label_of(&ticks, &value);
}

double scale_part(const struct scale *scale, double value)
{
    return (value / scale_tick(scale, 1) - (double)scale->first) /
           (double)(scale->last - scale->first);
}

double scale_widest_label(const struct scale *scale, const struct column *column)
{
    return fmax(label_width(scale_label(scale, column, scale->first).text),
                label_width(scale_label(scale, column, scale->last).text));
}
