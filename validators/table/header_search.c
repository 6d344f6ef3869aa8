/* Looking through the first rows of one view: for the fields' names, or else for their values. */
#include "validators/table/header_parts.h"
#include "validators/table/spelling.h"
#include "validators/table/value.h"

enum { SAMPLE_ROWS = 50 };

void header_free(struct header *header)
{
    for (struct header *each = header->next; each;) {
        AUTO_FREE struct header *done = each;

        each = TAKE(done->next);
        arena_free(&done->arena);
        json_release(&done->choices);
    }
    arena_free(&header->arena);
    json_release(&header->choices);
    *header = (struct header){0};
}

void search_free(struct search *search)
{
    header_free(&search->best);
}

struct by_name {
    struct search *search;
    const struct schema *schema;
    size_t wanted;        /* names */
    bool at_places;       /* every field has a `column` */
    uint64_t header_line; /* as the input says, or 0 */
    struct header above;  /* the row before this one */
    bool is_settled;      /* one row has every name */
    bool out_of_memory;
};

/* The second row of a header lies straight under the first, and has no value in it. */
static bool could_be_second(const struct record *above, const struct record *record)
{
    if (!above->count || above->line + 1 != record->line || record_is_rule(record))
        return false;
    for (size_t at = 0; at < record->count; at++)
        if (spelling_could_be(FIELD_NUMBER, cell_trim(record->cells[at])) ||
            spelling_could_be(FIELD_DATE, cell_trim(record->cells[at])))
            return false;
    return record_used_width(record) > 0;
}

static bool has_merged_down(const struct record *record)
{
    for (size_t at = 0; at < record->count; at++)
        if (record_note(record, at).merged_down)
            return true;
    return false;
}

/* Takes these rows for the best header so far if they name at least `least` fields. */
static bool consider(struct by_name *by, const struct record *upper, const struct record *lower,
                     size_t least)
{
    struct search *search = by->search;
    AUTO_HEADER struct header header = {0};

    if (!header_set_rows(&header, upper, lower)) {
        by->out_of_memory = true;
        return false;
    }
    size_t found = header_count_named(&header, by->schema, by->at_places);

    if (found < least)
        return false;
    header_free(&search->best);
    search->best = header;
    header = (struct header){0};
    search->found = found;
    search->is_complete = found == by->wanted;
    search->has_rows_below = false;
    return true;
}

/* One row with every name is the header, with the next if a merged cell joins them. Two rows that
 * have the names between them are the header only if no one row is. */
static bool on_named_row(void *context, const struct record *record)
{
    struct by_name *by = context;
    struct search *search = by->search;
    const struct record *above = &by->above.lower;
    bool is_second = could_be_second(above, record);

    search->has_rows_below |= record_used_width(record) > 0;
    if (by->is_settled) {
        if (is_second && has_merged_down(record))
            consider(by, above, record, by->wanted);
        return false;
    }
    if (record->line + 1 < by->header_line)
        return true;
    if (!search->bad_bytes.kind && record_has_any_bad_bytes(record))
        search->bad_bytes = (struct flaw){FLAW_ENCODING, record->line};
    if (!by->header_line || record->line == by->header_line) {
        size_t least = search->is_complete ? by->wanted : search->found + !by->header_line;

        by->is_settled = consider(by, NULL, record, least) && search->is_complete;
        if (is_second && (by->is_settled ? has_merged_down(record) : !search->is_complete))
            consider(by, above, record, by->wanted);
    }
    header_free(&by->above);
    by->out_of_memory |= !header_set_rows(&by->above, NULL, record);
    return !by->out_of_memory &&
           (by->is_settled || record->line < (by->header_line ? by->header_line : HEADER_MAX_LINE));
}

struct by_place {
    struct search *search;
    const struct schema *schema;
    const size_t *positions; /* or NULL, for the fields' own `column` */
    size_t reach;            /* the cells that a row needs */
    bool is_sheet, has_header;
    uint64_t from_line;
    size_t rows;
    bool out_of_memory;
};

static bool is_figure(const struct field *field)
{
    return value_is_numeric(field->type) || value_is_calendar(field->type);
}

static bool could_be_value(const struct field *field, const struct record *record, size_t at)
{
    AUTO_BUFFER struct buffer scratch = buffer_new(KIB);
    struct slice text = cell_trim(record_cell(record, at));
    struct readings readings;
    struct cell cell;

    respell(field, text, ALL_READINGS, &readings);
    return readings.valid || record_is_native(record, at) ||
           !value_read(field, text, &scratch, &cell);
}

/* How many numbers and dates the row has in their places. -1 if one of those holds anything else.
 */
static int count_figures(const struct by_place *by, const struct record *record)
{
    int count = 0;

    for (size_t i = 0; i < by->schema->field_count; i++) {
        const struct field *field = &by->schema->fields[i];
        size_t at = by->positions ? by->positions[i] : field->column - 1;

        if (!is_figure(field) || !cell_trim(record_cell(record, at)).len)
            continue;
        if (!could_be_value(field, record, at))
            return -1;
        count++;
    }
    return count;
}

/* The first row that is wide enough is the header, or the model of the rest where there is none. */
static bool on_placed_row(void *context, const struct record *record)
{
    struct by_place *by = context;
    struct search *search = by->search;
    size_t used = record_used_width(record);

    if (record->line < by->from_line || !used || record_is_rule(record))
        return record->line < by->from_line + HEADER_MAX_LINE;
    bool is_wide = record->count >= by->reach || (by->is_sheet && used > 1);
    int figures = count_figures(by, record);

    if (!search->is_complete && is_wide) {
        search->is_complete = true;
        search->header_fits = by->has_header && figures > 0;
        by->out_of_memory = !header_set_rows(&search->best, NULL, record);
    }
    search->fits += is_wide && figures >= 0 && record->count == search->best.record.count;
    return !by->out_of_memory && ++by->rows < SAMPLE_ROWS;
}

static bool search_places(struct export *export, size_t view, struct by_place by, struct error *err)
{
    const struct input *input = export->settings.input;
    struct search *search = by.search;
    struct header *header = &search->best;
    struct search named = *search;
    bool has_line = input->header_line && named.best.lower.count;

    *search = (struct search){.is_by_place = true};
    by.has_header = !input->no_header && !input->header_line;
    by.from_line = input->header_line ? input->header_line + 1 : 1U + export->has_sep_line;
    bool is_read = export_read(export, view, on_placed_row, &by, &named.best.flaw, err);

    if (input->header_line) {
        header_free(header);
        *header = named.best;
        search->is_complete = has_line && (search->is_complete || !by.rows);
    } else {
        header->flaw = named.best.flaw;
        search_free(&named);
    }
    if (input->no_header) {
        header->lower = (struct record){0};
        header->record.line = by.from_line - 1;
        header->first_line = 0;
        for (size_t at = 0; at < header->record.count; at++)
            ((struct slice *)header->record.cells)[at] = SLICE("");
    }
    search->found = search->is_complete ? by.schema->field_count : 0;
    return is_read && (!by.out_of_memory || fail_memory(err));
}

bool search_view(struct export *export, size_t view, const struct schema *schema,
                 struct search *out, struct error *err)
{
    const struct input *input = export->settings.input;
    struct by_name names = {out, schema, .header_line = input->header_line};
    struct by_place places = {out, schema, .is_sheet = export_sheet(export, view)};
    struct flaw flaw = {0};

    for (size_t i = 0; i < schema->field_count; i++) {
        names.wanted += !schema->fields[i].column;
        if (schema->fields[i].column > places.reach)
            places.reach = schema->fields[i].column;
    }
    if ((names.at_places = !names.wanted))
        names.wanted = schema->field_count;
    bool is_read = input->no_header || export_read(export, view, on_named_row, &names, &flaw, err);

    header_free(&names.above);
    if (!is_read || names.out_of_memory)
        return is_read && fail_memory(err);
    out->best.flaw = flaw;
    if (names.at_places && !out->is_complete && !search_places(export, view, places, err))
        return false;
    out->best.view = view;
    out->best.delimiter = places.is_sheet ? 0 : export->delimiters[view];
    return true;
}

static bool on_other_row(void *context, const struct record *record)
{
    struct by_place *by = context;

    by->search->fits += record_used_width(record) == by->reach && count_figures(by, record) > 0;
    return !by->search->fits && ++by->rows < SAMPLE_ROWS;
}

bool search_rows_like(struct export *export, size_t view, const struct schema *schema,
                      const struct header *header, bool *found, struct error *err)
{
    struct search search = {0};
    struct by_place by = {&search, schema, header->positions,
                          .reach = record_used_width(&header->record)};
    struct flaw flaw;

    if (!export_read(export, view, on_other_row, &by, &flaw, err))
        return false;
    *found = search.fits > 0;
    return true;
}
