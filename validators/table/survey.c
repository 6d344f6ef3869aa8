#include "validators/table/survey.h"

#include "validators/table/guess.h"

enum { SAMPLE_ROWS = 50, MASK_CELLS = 64 };

struct sample_row {
    uint64_t line;
    size_t cells, used, filled;
    bool has_value; /* a number or a date */
    bool follows_gap, is_merged_down;
    uint64_t words, values; /* which of its first cells are each */
};

/* The first rows of one view, without the blank ones. */
struct sample {
    uint64_t from_line;
    struct sample_row rows[SAMPLE_ROWS];
    size_t count, widest;
    uint64_t next_line; /* of a row that would follow the last with no gap */
};

static bool on_record(void *context, const struct record *record)
{
    struct sample *sample = context;
    struct sample_row row = {record->line, record->count, .used = record_used_width(record)};

    if (!row.used || record_is_rule(record) || record->line < sample->from_line)
        return true;
    row.follows_gap = record->line > sample->next_line;
    sample->next_line = record->line + 1;
    for (size_t i = 0; i < row.used; i++) {
        struct slice text = cell_trim(record->cells[i]), rest = record->cells[i], piece;

        while (!record->notes && slice_split(&rest, '\n', &piece))
            sample->next_line++;
        row.filled += text.len > 0;
        bool is_value = guess_kind(text) != FIELD_STRING;
        uint64_t bit = i < MASK_CELLS ? UINT64_C(1) << i : 0;

        row.has_value |= is_value;
        row.values |= is_value ? bit : 0;
        row.words |= is_value || guess_is_null_word(text) ? 0 : bit;
        row.is_merged_down |= record->notes && record->notes[i].merged_down;
    }
    sample->widest = row.filled > sample->widest ? row.filled : sample->widest;
    sample->rows[sample->count++] = row;
    return sample->count < SAMPLE_ROWS;
}

static bool is_full(const struct sample *sample, size_t at)
{
    return sample->rows[at].filled + (sample->widest > 3) >= sample->widest;
}

/* Whether the row above the first full one is the header, with some headings left blank. */
static bool follows_sparse_header(const struct sample *sample, size_t at)
{
    if (sample->rows[at].follows_gap)
        return false;
    const struct sample_row *above = &sample->rows[at - 1];

    if (above->has_value || (above->used < 2 && above->cells < sample->widest))
        return false;
    return sample->rows[at].has_value ? 2 * above->filled >= sample->widest
                                      : above->filled >= 2 && above->filled + 1 >= sample->widest;
}

static size_t find_header(const struct sample *sample)
{
    size_t at = 0;

    while (!is_full(sample, at))
        at++;
    if (follows_sparse_header(sample, at))
        return at - 1;
    /* Lines such as "Account,12345" are as full as a narrow table, and a gap sets them off. */
    for (size_t i = at; i + 1 < sample->count && sample->rows[at].has_value; i++)
        if (sample->rows[i].follows_gap && is_full(sample, i) && !sample->rows[i].has_value)
            return i;
    return at;
}

/* Whether the row and the next are one header: each has headings where the other has none, and the
 * lower's stand above figures. */
static bool starts_two_rows(const struct sample *sample, size_t at)
{
    if (at + 2 >= sample->count)
        return false;
    const struct sample_row *upper = &sample->rows[at], *lower = upper + 1;
    uint64_t above_figures = lower->words & lower[1].values;

    return !upper->has_value && !lower->has_value && !lower->follows_gap && upper->filled > 1 &&
           above_figures & (above_figures - 1) && above_figures & ~upper->words &&
           (lower->is_merged_down || upper->words & ~lower->words);
}

/* The right delimiter gives a wide header, and no row wider than it. */
static size_t judge(const struct sample *sample, const struct input *input, struct survey *out)
{
    if (!sample->count)
        return 0;
    size_t at = input->header_line ? 0 : find_header(sample), filled = sample->rows[at].filled;
    bool is_open = !input->header_line && !input->no_header;

    if (is_open && at && starts_two_rows(sample, at - 1))
        at--;
    out->first_line = input->header_line ? input->header_line : sample->rows[at].line;
    out->header_line =
        is_open && starts_two_rows(sample, at) ? sample->rows[at + 1].line : out->first_line;
    for (size_t i = at; i < sample->count; i++)
        out->width = sample->rows[i].used > out->width ? sample->rows[i].used : out->width;
    return (sample->count - at) * (sample->rows[at].used > 1 ? SAMPLE_ROWS : 1) * SAMPLE_ROWS +
           filled;
}

bool survey_export(struct export *export, const struct input *input, struct survey *out,
                   struct error *err)
{
    AUTO_JSON json_t *sheets = NULL;
    size_t best = 0;

    for (size_t view = 0; view < export->view_count; view++) {
        struct sample sample = {.from_line = input->header_line ? input->header_line
                                                                : 1U + export->has_sep_line};
        struct survey survey = {.view = view};
        const char *sheet = export_sheet(export, view);
        struct flaw flaw;

        if (!export_read(export, view, on_record, &sample, &flaw, err))
            return false;
        size_t score = judge(&sample, input, &survey);

        /* A comma is the likeliest to stand inside a cell, so it loses a tie. */
        if (score > best || (score == best && !sheet && survey.width > 1))
            *out = survey;
        best = score > best ? score : best;
        if (sheet && !input->sheets && sample.count > 1 && sample.widest > 1)
            choices_add(&sheets, "sheet", NULL, json_string(sheet), "%s", sheet);
    }
    out->choices = json_array_size(sheets) > 1 ? TAKE(sheets) : NULL;
    return true;
}
