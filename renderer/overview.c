#include "renderer/overview.h"

#include "common/base/utf8.h"
#include "renderer/statement.h"

enum { OVERVIEW_VERSION = 1, LABEL_MAX_BYTES = 120 };

/* Takes `item` over. A failure turns `*list` to NULL, which json_pack then refuses. */
static void append(json_t **list, json_t *item)
{
    if (json_array_append_new(*list, item) < 0)
        json_release(list);
}

static json_t *column(const char *name, const char *label, bool numeric)
{
    return json_pack("{ss so sb}", "name", name, "label", spell_label(slice_text(label)), "numeric",
                     numeric);
}

static json_t *columns_of(const struct table *table)
{
    json_t *columns = json_array();

    for (size_t i = 0; i < table->layout->view.columns.count; i++) {
        const struct field *field = table_field(table, i);

        append(&columns, column(field->name, field->title, field_is_numeric(field)));
    }
    return columns;
}

static const struct field *total_field(const struct table *table, size_t position)
{
    return &table->schema->fields[table->totals[position].column];
}

static json_t *label_of(const struct table *table, const struct summary_line *line)
{
    AUTO_BUFFER struct buffer scratch = buffer_new(SPELL_MAX_BYTES);

    if (line->label)
        return json_string(line->label);
    struct slice text = spell_cell(&table->schema->fields[table->layout->summary_by], &line->value,
                                   LINE_ENDS_LF, &scratch);
    struct slice head = utf8_head(text, LABEL_MAX_BYTES);

    if (!text.len)
        return json_string("(empty)");
    return json_sprintf("%.*s%s", SLICE_ARGS(head), head.len < text.len ? "…" : "");
}

static json_t *line_texts(const struct table *table, const struct summary_line *line)
{
    json_t *texts = json_pack("[os]", label_of(table, line), spell_sum(line->rows, 0).text);

    for (size_t i = 0; i < table->total_count; i++)
        append(&texts,
               json_string(spell_sum(line->sums[i], field_scale(total_field(table, i))).text));
    return texts;
}

static json_t *summary_of(const struct table *table, const struct summary *summary)
{
    size_t by = table->layout->summary_by;
    const struct field *group = by == NO_COLUMN ? NULL : &table->schema->fields[by];
    json_t *columns = json_pack(
        "[oo]", group ? column(group->name, group->title, false) : column("", "Summary", false),
        column("", "Rows", true));
    json_t *rows = json_array();

    for (size_t i = 0; i < table->total_count; i++)
        append(&columns, column(total_field(table, i)->name, table->totals[i].label, true));
    for (size_t i = 0; i + 1 < summary->count; i++)
        append(&rows, line_texts(table, &summary->lines[i]));
    return json_pack("{so so so}", "columns", columns, "rows", rows, "total",
                     line_texts(table, &summary->lines[summary->count - 1]));
}

static sum_t bar_value(const struct table *table, const struct summary_line *line)
{
    size_t at = table->charted;

    return at == NO_COLUMN ? line->rows : line->sums[at];
}

static json_t *chart_title(const struct table *table)
{
    size_t at = table->charted;
    AUTO_JSON json_t *made =
        json_sprintf("%s by %s", at == NO_COLUMN ? "Rows" : table->totals[at].label,
                     table->schema->fields[table->layout->summary_by].title);
    const char *title = table->layout->chart->title;

    return spell_label(slice_text(title ? title : json_string_value(made)));
}

/* Bars grow from a zero line, which leaves room for the most negative of them. */
static json_t *chart_of(const struct table *table, const struct summary *summary)
{
    size_t at = table->charted;
    const struct field *field = at == NO_COLUMN ? NULL : total_field(table, at);
    sum_t low = 0, high = 0;

    if (!table->layout->chart || table->layout->chart->x != NO_COLUMN || summary->count == 1)
        return json_null();
    for (size_t i = 0; i + 1 < summary->count; i++) {
        sum_t value = bar_value(table, &summary->lines[i]);

        low = value < low ? value : low;
        high = value > high ? value : high;
    }
    sum_t range = high > low ? high - low : 1;
    int zero = (int)(-low * CHART_SPAN / range);
    json_t *bars = json_array();

    for (size_t i = 0; i + 1 < summary->count; i++) {
        sum_t value = bar_value(table, &summary->lines[i]);
        int length = abs((int)(value * CHART_SPAN / range));

        append(&bars, json_pack("{so ss si si sb}", "label", label_of(table, &summary->lines[i]),
                                "text", spell_sum(value, field ? field_scale(field) : 0).text,
                                "start", value < 0 ? zero - length : zero, "length",
                                value && !length ? 1 : length, "negative", value < 0));
    }
    return json_pack("{so si so}", "title", chart_title(table), "zero", zero, "bars", bars);
}

static json_t *table_of(const struct table *table, const struct summary *summary)
{
    const char *title = table->layout->view.title, *pattern = table->layout->output->pattern;
    AUTO_BUFFER struct buffer heading = buffer_new(SPELL_MAX_BYTES);

    if (title)
        buffer_printf(&heading, slice_is(table->name, pattern) ? "%s" : "%s: ", title);
    if (!title || !slice_is(table->name, pattern))
        buffer_add(&heading, table->name);
    return json_pack("{so so so so so sI}", "name", spell_label(table->name), "title",
                     spell_label(buffer_slice(&heading)), "columns", columns_of(table), "summary",
                     summary_of(table, summary), "chart", chart_of(table, summary), "row_count",
                     (json_int_t)table->row_count);
}

json_t *overview_make(const struct policy *policy, enum classification classification,
                      struct tables tables, const struct summary *summaries)
{
    json_t *list = json_array();

    for (size_t i = 0; i < tables.count; i++)
        append(&list, table_of(&tables.at[i], &summaries[i]));
    return json_pack("{si so ss ss so so}", "version", OVERVIEW_VERSION, "title",
                     spell_label(slice_text(policy->report.title)), "policy", policy->name,
                     "classification", classification_names[classification], "statement",
                     statement_make(policy, tables), "tables", list);
}
