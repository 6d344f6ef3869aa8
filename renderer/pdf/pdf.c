/* report.pdf: for reading and printing. It is cut short, and says so, where nobody would print. */
#include "renderer/pdf/grid.h"

/* For the whole report. The bytes of a long cell, and line breaks, cost more to set. */
enum {
    MAX_ROWS = 5000,
    MAX_CELLS = 50000,
    MAX_BYTES = 2000000,
    LINE_BYTES = 50,
    LONG_CELL = 200,
    LONG_COST = 10
};
enum {
    STATEMENT_INDENT = 125,
    BAR_PITCH = 17,
    BAR_HEIGHT = 10,
    CHART_LABEL = 130,
    CHART_VALUE = 95
};

static size_t row_bytes(const struct table *table, size_t row)
{
    const struct cell *cells = table_row(table, row);
    size_t bytes = 0;

    for (size_t i = 0; i < table->schema->field_count; i++)
        for (size_t at = 0; at < cells[i].text.len; at++)
            bytes += cells[i].text.ptr[at] < ' ' ? LINE_BYTES : at < LONG_CELL ? 1 : LONG_COST;
    return bytes;
}

/* Each table gets an equal share. */
static size_t rows_shown(struct tables tables, size_t index)
{
    const struct table *table = &tables.at[index];
    size_t by_cells = MAX_CELLS / table->schema->field_count;
    size_t most = (by_cells < MAX_ROWS ? by_cells : MAX_ROWS) / tables.count;
    size_t rows = 0, bytes = 0;

    while (rows < table->row_count && rows < most &&
           (bytes += row_bytes(table, rows)) <= MAX_BYTES / tables.count)
        rows++;
    return rows;
}

/* NULL if the table is whole. */
static char *cut_note(const struct rendering *rendering, size_t index)
{
    size_t shown = rows_shown(rendering->tables, index),
           all = rendering->tables.at[index].row_count;

    if (shown == all)
        return NULL;
    return g_strdup_printf("This PDF is cut short: it shows the first %s of the %s rows of %s. The "
                           "summary counts every row. %s",
                           spell_sum(shown, 0).text, spell_sum(all, 0).text,
                           json_get_text(overview_table(rendering, index), "title"),
                           full_data_hint(rendering));
}

static void draw_note(struct pages *pages, const char *text, enum face face, enum color color)
{
    if (!text)
        return;
    pages->y += 8;
    pages_paragraph(pages, text, face, color, 0);
}

static void draw_chart(struct pages *pages, const json_t *chart)
{
    const json_t *bars = json_object_get(chart, "bars"), *bar;
    double width = page_width(pages->landscape), left = PAGE_MARGIN + CHART_LABEL;
    double unit = (width - CHART_LABEL - CHART_VALUE) / CHART_SPAN;
    size_t i;

    pages->y += 14;
    pages_make_room(pages, (double)(json_array_size(bars) + 1) * BAR_PITCH);
    pages_paragraph(pages, json_get_text(chart, "title"), FACE_BOLD, COLOR_INK, 5);
    pages->y += 4;
    json_array_foreach (bars, i, bar) {
        pages_make_room(pages, BAR_PITCH);
        pages_fill(pages, json_get_bool(bar, "negative") ? COLOR_BELOW : COLOR_ABOVE,
                   left + (double)json_get_int(bar, "start") * unit,
                   pages->y + (BAR_PITCH - BAR_HEIGHT) / 2.0,
                   (double)json_get_int(bar, "length") * unit, BAR_HEIGHT);
        pages_fill(pages, COLOR_SOFT, left + (double)json_get_int(chart, "zero") * unit - 0.25,
                   pages->y, 0.5, BAR_PITCH);
        pages_color(pages, COLOR_INK);
        pages_label(pages, json_get_text(bar, "label"), FACE_BODY, PAGE_MARGIN + 5, pages->y + 2,
                    CHART_LABEL - 10, 0);
        pages_label(pages, json_get_text(bar, "text"), FACE_BODY, PAGE_MARGIN, pages->y + 2,
                    width - 5, 1);
        pages->y += BAR_PITCH;
    }
}

static bool draw_summary(struct pages *pages, const json_t *table, struct error *err)
{
    const json_t *summary = json_object_get(table, "summary"),
                 *chart = json_object_get(table, "chart");
    g_autofree char *heading = g_strconcat("Summary: ", json_get_text(table, "title"), NULL);
    struct grid grid = {heading, json_object_get(summary, "columns"),
                        json_object_get(summary, "rows"), json_object_get(summary, "total")};

    if (!grid_draw(pages, &grid, err))
        return false;
    if (json_is_object(chart))
        draw_chart(pages, chart);
    return true;
}

static void draw_statement(struct pages *pages)
{
    const json_t *paragraph;
    size_t i;

    pages_heading(pages, "How far this was checked");
    json_array_foreach (json_object_get(pages->rendering->overview, "statement"), i, paragraph) {
        pages_make_room(pages, face_leading(FACE_BODY));
        pages_color(pages, COLOR_ACCENT);
        pages_label(pages, json_get_text(paragraph, "label"), FACE_BOLD, PAGE_MARGIN, pages->y,
                    STATEMENT_INDENT, 0);
        pages_paragraph(pages, json_get_text(paragraph, "text"), FACE_BODY, COLOR_INK,
                        STATEMENT_INDENT);
        pages->y += 3;
    }
}

static bool draw_rows(struct pages *pages, size_t index, struct error *err)
{
    const struct rendering *rendering = pages->rendering;
    const struct table *table = &rendering->tables.at[index];
    const json_t *about = overview_table(rendering, index);
    AUTO_JSON json_t *rows = table_texts(table, 0, rows_shown(rendering->tables, index));
    g_autofree char *heading = g_strconcat("Rows: ", json_get_text(about, "title"), NULL);
    g_autofree char *note = cut_note(rendering, index);

    if (!rows)
        return fail_memory(err);
    if (!grid_draw(pages, &(struct grid){heading, json_object_get(about, "columns"), rows, NULL},
                   err))
        return false;
    draw_note(pages, table->row_count ? NULL : "This table has no rows.", FACE_BODY, COLOR_SOFT);
    draw_note(pages, note, FACE_BOLD, COLOR_WARNING);
    return true;
}

static void draw_opening(struct pages *pages)
{
    const struct rendering *rendering = pages->rendering;
    g_autofree char *origin =
        g_strdup_printf("Made by Lazaret from rows that were checked against the policy %s.",
                        rendering->policy->name);

    pages_paragraph(pages, json_get_text(rendering->overview, "title"), FACE_TITLE, COLOR_ACCENT,
                    0);
    pages_paragraph(pages, origin, FACE_BODY, COLOR_SOFT, 0);
    for (size_t i = 0; i < rendering->tables.count; i++) {
        g_autofree char *note = cut_note(rendering, i);

        draw_note(pages, note, FACE_BOLD, COLOR_WARNING);
        if (note)
            reply_notice(rendering->reply, SLICE("report.pdf"), "%s", note);
    }
}

static void draw_ending(struct pages *pages)
{
    g_autofree char *note =
        g_strconcat("Some characters have no font here, and show as a box that holds their "
                    "Unicode number. ",
                    full_data_hint(pages->rendering), NULL);

    if (pages->fonts->missing_glyphs) {
        draw_note(pages, note, FACE_BOLD, COLOR_WARNING);
        reply_notice(pages->rendering->reply, SLICE("report.pdf"), "%s", note);
    }
    draw_note(pages, "End of report.", FACE_BODY, COLOR_SOFT);
}

static bool draw_report(struct pages *pages, struct error *err)
{
    size_t count = pages->rendering->tables.count;

    draw_opening(pages);
    for (size_t i = 0; i < count; i++)
        if (!draw_summary(pages, overview_table(pages->rendering, i), err))
            return false;
    draw_statement(pages);
    for (size_t i = 0; i < count; i++)
        if (!draw_rows(pages, i, err))
            return false;
    draw_ending(pages);
    return true;
}

bool pdf_write(const struct rendering *rendering, struct error *err)
{
    if (!fonts_check(rendering->fonts, err))
        return false;
    struct pack_mark mark = pack_begin(rendering->out, SLICE("report.pdf"));
    struct pages pages = pages_open(rendering);
    bool drawn = draw_report(&pages, err);

    if (!pages_close(&pages, err) || !drawn)
        return false;
    pack_end(rendering->out, mark);
    return true;
}
