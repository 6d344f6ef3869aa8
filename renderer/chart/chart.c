#include "renderer/chart/chart.h"

#include <math.h>
#include <time.h>

#include "common/base/scan.h"
#include "renderer/tally.h"

enum { MAX_UPRIGHT_BARS = 400, MAX_SCATTERED = 5000, DAY_SECONDS = 86400 };

/* YYYY-MM or YYYY-MM-DD, in days. Months are all of one length, so that they stand evenly. */
static double days_of(struct slice text)
{
    int year, month, day;

    if (!scan_int(&text, 4, 4, &year) || !scan_byte(&text, '-') || !scan_int(&text, 2, 2, &month) ||
        month > 12)
        return NAN;
    if (!text.len)
        return ((year - 1970) * 12 + month - 1) * (365.25 / 12);
    if (!scan_byte(&text, '-') || !scan_int(&text, 2, 2, &day) || text.len)
        return NAN;
    return (double)timegm(
               &(struct tm){.tm_year = year - 1900, .tm_mon = month - 1, .tm_mday = day}) /
           DAY_SECONDS;
}

/* Numbers and dates stand at their true distances, so that a gap shows as one. */
static bool place_lines(struct chart *chart, struct arena *arena, struct error *err)
{
    const struct column *along = chart->grid->columns;
    double *positions = arena_alloc(arena, chart->count, sizeof *positions);

    if (!positions)
        return fail_memory(err);
    if (!column_is_numeric(along) && !along->is_dated)
        return true;
    for (size_t i = 0; i < chart->count; i++) {
        const struct value *value = chart->grid->lines[i].values;

        positions[i] = value->kind == VALUE_NUMBER ? value_double(along, value)
                       : value->kind == VALUE_CELL ? days_of(value->cell.text)
                                                   : NAN;
        if (isnan(positions[i]) && value->kind == VALUE_CELL)
            return true;
    }
    chart->positions = positions;
    return true;
}

static bool leaves_values_out(const struct chart *chart)
{
    for (size_t line = 0; line < chart->count; line++)
        for (size_t series = 0; series < chart->series_count; series++) {
            enum value_kind kind = chart->grid->lines[line].values[chart->series[series]].kind;

            if (kind == VALUE_LABEL ||
                (kind == VALUE_NUMBER && chart->positions && isnan(chart->positions[line])))
                return true;
        }
    return false;
}

static void add_note(struct chart *chart, const char *note, struct texts *texts)
{
    chart->note = chart->note[0] ? texts_format(texts, "%s %s", chart->note, note) : note;
}

static void note_cut(struct chart *chart, struct texts *texts)
{
    add_note(chart,
             texts_format(texts, "The chart shows only the first %s values of %s.",
                          spell_sum(chart->count, 0).text,
                          texts_within(texts, chart->grid->columns->label)),
             texts);
}

static bool has_bars(enum chart_type type)
{
    return type == CHART_BAR || type == CHART_STACKED;
}

static bool finish(struct chart *chart, bool is_cut, struct texts *texts, struct error *err)
{
    const struct column *along = chart->grid->columns;

    chart->note = "";
    chart->is_upright = !has_bars(chart->type) || along->is_dated ||
                        (column_is_numeric(along) && chart->count > chart_most_flat(chart));
    size_t most = !chart->is_upright      ? chart_most_flat(chart)
                  : has_bars(chart->type) ? MAX_UPRIGHT_BARS
                                          : chart->count;

    is_cut |= chart->count > most;
    chart->count = chart->count > most ? most : chart->count;
    if (is_cut)
        note_cut(chart, texts);
    if (!has_bars(chart->type) && !place_lines(chart, texts->arena, err))
        return false;
    if (leaves_values_out(chart))
        add_note(chart, "Values that are no numbers, or have no place along it, are left out.",
                 texts);
    return true;
}

bool chart_finish(struct chart *chart, struct texts *texts, struct error *err)
{
    return finish(chart, false, texts, err);
}

static struct tally tally_for(const struct table *table, const struct report_chart *wanted)
{
    const struct column *along = &table->columns[wanted->x];
    bool has_series = wanted->series != NO_COLUMN, is_scattered = wanted->type == CHART_SCATTER;
    struct tally tally = {
        .down = {{&wanted->x, 1},
                 is_scattered ? MAX_SCATTERED : AXIS_MAX_VALUES,
                 axis_goes_by_value(table, wanted->x, has_series) ||
                     (wanted->type == CHART_LINE && (along->is_dated || column_is_numeric(along)))},
        .keeps_rows = is_scattered,
    };

    if (has_series)
        tally.across = (struct axis){{&wanted->series, 1},
                                     REPORT_MAX_SERIES - 1,
                                     axis_goes_by_value(table, wanted->series, true)};
    return tally;
}

bool chart_make(const struct table *table, const struct report_chart *wanted, struct texts *texts,
                struct chart *out, struct error *err)
{
    struct measure measures[REPORT_MAX_SERIES] = {{.column = NO_COLUMN, .label = "Rows"}};
    struct grid *grid = arena_alloc(texts->arena, 1, sizeof *grid);
    struct tally tally = tally_for(table, wanted);

    if (!grid)
        return fail_memory(err);
    for (size_t i = 0; i < wanted->y.count; i++)
        measures[i] =
            (struct measure){wanted->y.at[i], false, table->columns[wanted->y.at[i]].label};
    tally.measures = measures;
    tally.measure_count = wanted->y.count ? wanted->y.count : 1;
    if (!tally_make(table, &tally, texts, grid, err))
        return false;
    grid->line_count -= tally.has_others;
    *out = (struct chart){wanted->type, grid, grid->line_count, .measure = measures[0].label};
    for (size_t i = 1; i < tally.measure_count; i++)
        out->measure = texts_format(texts, "%s%s%s", out->measure,
                                    i + 1 < tally.measure_count ? ", " : " and ",
                                    texts_within(texts, measures[i].label));
    for (size_t column = 1; column < grid->width; column++)
        out->series[out->series_count++] = column;
    if (!finish(out, tally.has_others, texts, err))
        return false;
    if (tally.has_merged)
        add_note(out,
                 texts_format(texts, "Rows with the same %s are added up.",
                              texts_within(texts, grid->columns->label)),
                 texts);
    return true;
}
