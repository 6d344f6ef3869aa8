#include "renderer/blocks.h"

#include <sys/param.h>

#include "renderer/tally.h"

enum {
    SUMMARY_GROUPS = 30,
    PIVOT_COLUMNS = 60,
    WHOLE_ROWS = 100, /* a longer table would bury what follows it */
    FIRST_ROWS = 25,  /* so only this many stand in its place */
};

static const char *origin_of(const struct output *output)
{
    size_t recomputed = 0;

    if (output_is_computed(output))
        return output->freedom.is_fixed ? "Computed by Lazaret"
                                        : "Computed from what the job wrote, not recomputed";
    if (output->freedom.is_fixed)
        return "Recomputed by Lazaret";
    for (size_t i = 0; i < output->schema.field_count; i++)
        recomputed += output->freedom.columns[i] == COVERAGE_RECOMPUTED;
    return recomputed ? "Written by the job, recomputed only in part"
                      : "Written by the job, not recomputed";
}

struct block block_of(enum block_kind kind, const struct table *table, const char *title,
                      struct texts *texts)
{
    static const char *const withheld[] = {[WITHHELD_SOME] = " · Some groups withheld",
                                           [WITHHELD_UNKNOWN] = " · Groups may be withheld",
                                           [WITHHELD_NONE] = ""};

    return (struct block){
        kind, texts_keep(texts, slice_text(title)),
        texts_format(texts, "%s%s", origin_of(table->layout->output), withheld[table->withheld]),
        !table_is_fixed(table),
        .note = table->row_count || kind == BLOCK_CHART ? "" : "This table has no rows."};
}

static void add_note(struct block *block, const char *note, struct texts *texts)
{
    block->note = block->note[0] ? texts_format(texts, "%s %s", block->note, note) : note;
}

/* Opposite values cancel in a sum, which must not pass for there being none. */
static void note_gross(const struct table *table, size_t index, struct block *block,
                       struct texts *texts)
{
    struct column column = column_of_sums(table->columns[index], table->columns[index].label);
    struct value above = {0}, below = {0};

    for (size_t row = 0; row < table->row_count; row++) {
        struct value value = value_of(&column, &table_row(table, row)[index]);

        if (value.kind == VALUE_NUMBER)
            value_add(value.minor < 0 ? &below : &above, &value);
    }
    struct value net = value_number(above.minor + below.minor);
    struct value gross = value_number(above.minor - below.minor);

    if (above.minor && below.minor)
        add_note(block,
                 texts_format(texts, "%s has values of both signs: net %s, gross %s.", column.label,
                              value_brief(&column, &net, texts),
                              value_brief(&column, &gross, texts)),
                 texts);
}

static size_t rows_in_place(struct block_maker maker, const struct table *table,
                            const struct report_view *view)
{
    size_t wanted = view->limit                      ? view->limit
                    : view->subtotal_by != NO_COLUMN ? AXIS_MAX_VALUES
                    : table->row_count <= WHOLE_ROWS ? WHOLE_ROWS
                                                     : FIRST_ROWS;

    return MIN(wanted, table_printable_rows(table, maker.sharers));
}

bool block_of_view(struct block_maker maker, const struct table *table,
                   const struct report_view *view, struct block *out, bool *is_whole,
                   struct error *err)
{
    bool is_retitled = view->title && slice_is(table->name, table->layout->output->pattern);
    struct texts *texts = maker.texts;
    struct table viewed;

    *out = block_of(BLOCK_GRID, table, is_retitled ? view->title : table->title, texts);
    if (!table_as_viewed(table, view, texts->arena, &viewed, err))
        return false;
    size_t shown = rows_in_place(maker, &viewed, view);

    if (!(*is_whole = shown == table->row_count))
        add_note(out,
                 texts_format(texts, "The first %s of %s rows. The others are under Rows.",
                              spell_sum(shown, 0).text, spell_sum(table->row_count, 0).text),
                 texts);
    for (size_t i = 0; i < view->totals.count; i++)
        note_gross(table, view->totals.at[i], out, texts);
    return grid_of_view(&viewed, view, shown, texts, &out->grid, err);
}

static struct axis axis_of(const struct table *table, struct columns by, size_t most,
                           bool is_crossed)
{
    return (struct axis){by, MAX(most, 1),
                         by.count && axis_goes_by_value(table, by.at[0], is_crossed)};
}

bool block_of_pivot(struct block_maker maker, const struct table *table,
                    const struct report_pivot *pivot, struct block *out, struct error *err)
{
    struct column counts = column_of_counts("Rows");
    const struct column *value =
        pivot->value == NO_COLUMN ? &counts : &table->columns[pivot->value];
    size_t lines = MIN(PRINTED_CELLS / PIVOT_COLUMNS * 4 / maker.sharers, AXIS_MAX_VALUES);
    struct measure measure = {pivot->value, false, value->label};
    struct tally tally = {
        .down = axis_of(table, pivot->rows, lines, true),
        .across = axis_of(table, (struct columns){&pivot->across, 1}, PIVOT_COLUMNS, true),
        .measures = &measure,
        .measure_count = 1,
        .has_totals =
            pivot->has_totals && table->row_count && value->display->format != FORMAT_PERCENT,
    };
    const char *title =
        texts_format(maker.texts, "%s by %s and %s", measure.label,
                     texts_within(maker.texts, table->columns[pivot->rows.at[0]].label),
                     texts_within(maker.texts, table->columns[pivot->across].label));

    *out = block_of(BLOCK_GRID, table, pivot->title ? pivot->title : title, maker.texts);
    if (!tally_make(table, &tally, maker.texts, &out->grid, err))
        return false;
    if (tally.has_merged)
        add_note(out, "Rows that fall in the same cell are added up.", maker.texts);
    return true;
}

static bool is_difference(const struct output *output, size_t column)
{
    for (const struct rule *rule = output->rules; rule < output->rules + output->rule_count; rule++)
        for (size_t i = 0; rule->kind == RULE_RECONCILE && i < rule->reconcile.compared_count; i++)
            if (rule->reconcile.compared[i].difference == column)
                return true;
    return false;
}

/* The number of rows, then the totals. A reconciliation's difference is given net and gross.
 * `out` has room for two of each. */
static size_t list_measures(const struct table *table, struct texts *texts, struct measure *out)
{
    struct columns totals = table->layout->view.totals;
    size_t count = 0;

    out[count++] = (struct measure){NO_COLUMN, false, "Rows"};
    for (const size_t *column = totals.at; column < totals.at + totals.count; column++) {
        const char *label = table->columns[*column].label;

        if (!is_difference(table->layout->output, *column)) {
            out[count++] = (struct measure){*column, false, label};
            continue;
        }
        out[count++] = (struct measure){*column, false, texts_format(texts, "%s (net)", label)};
        out[count++] = (struct measure){*column, true, texts_format(texts, "%s (gross)", label)};
    }
    return count;
}

bool block_of_summary(struct block_maker maker, const struct table *table, struct block *out,
                      struct error *err)
{
    const struct report_table *layout = table->layout;
    struct columns by = {&layout->summary_by, layout->summary_by != NO_COLUMN};
    struct columns totals = layout->view.totals;
    AUTO_FREE struct measure *measures = calloc(2 * totals.count + 1, sizeof *measures);

    if (!measures)
        return fail_memory(err);
    struct tally tally = {.down = axis_of(table, by, SUMMARY_GROUPS, false),
                          .measures = measures,
                          .measure_count = list_measures(table, maker.texts, measures),
                          .has_totals = true};

    *out = block_of(BLOCK_GRID, table, texts_format(maker.texts, "Summary: %s", table->title),
                    maker.texts);
    out->note = "";
    out->summary_of = table;
    if (!tally_make(table, &tally, maker.texts, &out->grid, err))
        return false;
    for (size_t line = 0; line < out->grid.line_count; line++)
        for (size_t i = 1; i < out->grid.width; i++)
            value_add(&out->grid.lines[line].values[i], &(struct value){.kind = VALUE_NUMBER});
    if (tally.measure_count > totals.count + 1)
        out->note = "Net lets opposite differences cancel. Gross adds them up without their signs.";
    else
        for (size_t i = 0; i < totals.count; i++)
            note_gross(table, totals.at[i], out, maker.texts);
    return true;
}

/* A difference is drawn net and gross, unless the two would stand on each other. */
static bool chart_of_summary(const struct table *table, const struct report_chart *wanted,
                             const struct grid *summary, struct texts *texts, struct chart *out,
                             struct error *err)
{
    *out = (struct chart){wanted->type,
                          summary,
                          summary->line_count - 1,
                          .series = {1},
                          .series_count = !wanted->y.count,
                          .measure = "Rows"};
    for (size_t y = 0; y < wanted->y.count; y++) {
        const struct column *drawn = &table->columns[wanted->y.at[y]];
        size_t before = out->series_count;

        out->measure = y ? "Totals" : drawn->label;
        for (size_t i = 2; i < summary->width && out->series_count < REPORT_MAX_SERIES; i++)
            if (summary->columns[i].field == drawn->field &&
                (out->series_count == before || wanted->type != CHART_STACKED))
                out->series[out->series_count++] = i;
    }
    return chart_finish(out, texts, err);
}

bool block_of_chart(struct block_maker maker, const struct table *table,
                    const struct report_chart *chart, const struct grid *summary, struct block *out,
                    struct error *err)
{
    struct texts *texts = maker.texts;
    struct chart made;

    if (!(chart->x == NO_COLUMN ? chart_of_summary(table, chart, summary, texts, &made, err)
                                : chart_make(table, chart, texts, &made, err)))
        return false;
    const char *title = texts_format(texts, "%s by %s", made.measure,
                                     texts_within(texts, made.grid->columns->label));

    if (chart->series != NO_COLUMN)
        title = texts_format(texts, "%s and %s", title,
                             texts_within(texts, table->columns[chart->series].label));
    *out = block_of(BLOCK_CHART, table, chart->title ? chart->title : title, texts);
    out->chart = made;
    out->note = made.note;
    return true;
}
