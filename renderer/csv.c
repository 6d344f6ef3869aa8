/* report.csv: for programs and for Excel. A BOM, the field names and the rows, as in RFC 4180. */
#include <ctype.h>
#include <stdio.h>

#include "common/base/scan.h"
#include "renderer/format.h"
#include "renderer/naming.h"

#define BOM "\xEF\xBB\xBF"

static const struct naming file_naming = {
    .max_bytes = 100, .forbidden = "/\\:*?\"<>|", .joint = "-"};

static bool is_negative_number(struct slice text)
{
    if (!scan_byte(&text, '-') || !scan_while(&text, is_digit).len ||
        (scan_byte(&text, '.') && !scan_while(&text, is_digit).len))
        return false;
    if (!scan_byte(&text, 'e') && !scan_byte(&text, 'E'))
        return !text.len;
    scan_sign(&text);
    return scan_while(&text, is_digit).len && !text.len;
}

/* Some importers trim a cell before they look at it. */
static bool reads_as_formula(struct slice text)
{
    static const char *const starts[] = {"=",  "+",  "-",  "@",  "\t", "\r",
                                         "\n", "＝", "＋", "－", "＠"};

    while (slice_strip_prefix(&text, SLICE(" ")))
        continue;
    if (!text.len || isalnum(text.ptr[0]))
        return false;
    for (size_t i = 0; i < COUNT(starts); i++)
        if (slice_starts_with(text, slice_text(starts[i])))
            return !is_negative_number(text);
    return false;
}

/* Semicolons and tabs too, since Excel splits on them in some locales. */
static bool needs_quotes(struct slice text)
{
    static const bool special[UINT8_MAX + 1] = {
        [','] = true, ['"'] = true, ['\r'] = true, ['\n'] = true, [';'] = true, ['\t'] = true};

    for (size_t i = 0; i < text.len; i++)
        if (special[text.ptr[i]])
            return true;
    return text.len && (text.ptr[0] == ' ' || text.ptr[text.len - 1] == ' ');
}

static void add_field(struct writer *out, struct slice text, size_t position, size_t width)
{
    /* Readers skip an empty line, so a row of one empty cell needs its quotes. */
    bool quoted = needs_quotes(text) || (width == 1 && !text.len);
    struct slice part = text;

    if (quoted)
        writer_add_byte(out, '"');
    if (reads_as_formula(text))
        writer_add_byte(out, '\'');
    while (quoted && slice_split(&text, '"', &part)) {
        writer_add(out, part);
        writer_add(out, SLICE("\"\""));
    }
    writer_add(out, part);
    if (quoted)
        writer_add_byte(out, '"');
    writer_add(out, position + 1 < width ? SLICE(",") : SLICE("\r\n"));
}

static bool write_table(struct writer *out, const struct table *table, struct error *err)
{
    AUTO_BUFFER struct buffer scratch = buffer_new(SPELL_MAX_BYTES);
    struct columns shown = table->layout->view.columns;

    writer_add(out, SLICE(BOM));
    for (size_t i = 0; i < shown.count; i++)
        add_field(out,
                  spell_text(slice_text(table_field(table, i)->name), LINE_ENDS_KEPT, &scratch), i,
                  shown.count);
    for (size_t row = 0; row < table->row_count; row++) {
        const struct cell *cells = table_row(table, row);

        for (size_t i = 0; i < shown.count; i++)
            add_field(
                out,
                spell_cell(table_field(table, i), &cells[shown.at[i]], LINE_ENDS_KEPT, &scratch), i,
                shown.count);
    }
    return buffer_ok(&scratch, err);
}

bool csv_write(const struct rendering *rendering, struct error *err)
{
    bool several = rendering->tables.count > 1 || rendering->policy->report.table_count > 1;
    AUTO_JSON json_t *taken = json_object();

    for (size_t i = 0; i < rendering->tables.count; i++) {
        const struct table *table = &rendering->tables.at[i];
        struct short_name stem;
        char ending[sizeof stem.text + sizeof "-.csv"] = ".csv";

        if (!naming_pick(naming_stem(table->name), &file_naming, taken, &stem, err))
            return false;
        if (several)
            snprintf(ending, sizeof ending, "-%s.csv", stem.text);
        struct pack_mark mark =
            pack_begin(rendering->out, slice_text(naming_report(rendering->policy, ending).text));

        if (!write_table(rendering->out, table, err))
            return false;
        pack_end(rendering->out, mark);
    }
    return true;
}
