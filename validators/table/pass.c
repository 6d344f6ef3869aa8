#include "validators/table/pass.h"

#include "validators/table/calendar.h"
#include "validators/table/number.h"

void pass_free(struct pass *pass)
{
    for (size_t i = 0; pass->columns && i < pass->table.width; i++)
        currencies_free(&pass->columns[i].currencies);
    table_free(&pass->table);
    free(pass->sheet);
}

static enum plain plain_kind(const struct column *column)
{
    const struct field *field = column->field;

    if (column->constrained || !column->only_empty_is_missing)
        return PLAIN_NEVER;
    if (value_is_numeric(field->type))
        return field_cell_kind(field) == CELL_INTEGER ? PLAIN_NUMBER : PLAIN_NEVER;
    if (field->format)
        return PLAIN_NEVER;
    return field->type == FIELD_STRING ? PLAIN_TEXT
           : field->type == FIELD_DATE ? PLAIN_DATE
                                       : PLAIN_NEVER;
}

static void plan_columns(struct pass *pass)
{
    const struct input *input = pass->input;
    bool all = !pass->table.key_count, has_number = false;

    for (size_t i = 0; i < pass->table.width; i++) {
        struct pass_column *column = &pass->columns[i];
        const struct field *field = &input->schema.fields[i];

        column->is_key = columns_have(input->key, i);
        column->is_amount = !column->is_key && value_is_numeric(field->type);
        column->plain = plain_kind(&pass->table.columns[i]);
        column->scale = value_scale(field);
        all &= column->plain != PLAIN_NEVER;
        has_number |= column->plain == PLAIN_NUMBER;
    }
    pass->names_rows = !row_set_is_empty(&input->skip_rows) || !row_set_is_empty(&input->keep_rows);
    pass->may_be_plain = all && has_number;
}

bool pass_begin(struct pass *pass, const struct header *first, struct writer *rows,
                struct writer *csv, struct error *err)
{
    const struct schema *schema = &pass->input->schema;
    struct arena *arena = &pass->table.arena;

    if (!table_open(schema, &pass->table, err))
        return false;
    if (!(pass->columns = arena_alloc(arena, schema->field_count, sizeof *pass->columns)))
        return fail_memory(err);
    plan_columns(pass);
    pass->rows = rows_begin(rows, schema->kinds);
    return !csv || clean_begin(csv, pass->input, first, arena, &pass->clean, err);
}

static uint64_t column_bit(size_t position)
{
    return position < 64 ? UINT64_C(1) << position : 0;
}

bool pass_begin_sheet(struct pass *pass, const struct header *header, const unsigned *readings,
                      struct error *err)
{
    free(pass->sheet);
    struct pass_sheet *sheet = pass->sheet = calloc(1, sizeof *sheet);

    if (!sheet)
        return fail_memory(err);
    struct sums *sums = &sheet->totals.sums;

    sheet->header = header;
    sheet->totals.width = header->record.count;
    label_filter_fill(&sheet->totals.filter);
    for (size_t i = 0; i < pass->table.width; i++) {
        struct pass_column *column = &pass->columns[i];

        column->inference = inference_begin(pass->table.columns[i].field, readings[i]);
        column->position = header->positions[i];
        if (column->position >= sheet->least_width)
            sheet->least_width = column->position + 1;
        if (column->is_amount)
            sheet->totals.amounts |= column_bit(column->position);
        if (column->is_amount && sums->count < SUMS_MAX_COLUMNS)
            sums->columns[sums->count++] = i;
    }
    return true;
}

static void count_row(struct pass *pass, enum row_kind kind, const struct record *record)
{
    row_list_add(&pass->sheet->lists[kind], record->line);
    pass->table.faulty |= kind >= ROW_NO_KEY;
}

/* A value that is merged across columns belongs to the first heading that it lies under. */
static size_t merged_position(const struct header *header, const struct record *record, size_t at)
{
    size_t origin = at;

    while (origin && record_note(record, origin).merged_across)
        if (cell_trim(record_cell(&header->record, --origin)).len)
            return at;
    return origin;
}

/* How many declared cells of a row have a value, and how many of its key's have none. */
struct presence {
    size_t values, missing_keys;
};

static inline struct presence pick_cells(struct pass *pass, const struct record *record)
{
    struct presence presence = {0};

    for (size_t i = 0; i < pass->table.width; i++) {
        struct pass_column *column = &pass->columns[i];
        size_t at = column->position;

        if (record->notes) {
            at = merged_position(pass->sheet->header, record, at);
            column->note = record_note(record, at);
        }
        struct slice text = inference_unwrap(&column->inference, record_cell(record, at));
        bool missing = column_is_missing(&pass->table.columns[i], text);

        column->text = missing ? (struct slice){0} : text;
        presence.values += !missing && text.len && !column->note.merged_down;
        presence.missing_keys += (missing || !text.len) && column->is_key;
    }
    return presence;
}

static inline enum cause read_cell(struct pass *pass, size_t i, uint64_t line)
{
    struct pass_column *column = &pass->columns[i];
    struct cell *cell = &pass->table.row[i];

    if (!column->text.ptr)
        return CAUSE_NONE;
    if (column->is_amount && column->note.merged_down)
        return CAUSE_MERGED;
    return inference_read_shown(&column->inference, &pass->table.columns[i], column->text,
                                column->note, line, cell);
}

static inline void read_cells(struct pass *pass, struct totals_row *row)
{
    for (size_t i = 0; i < pass->table.width; i++) {
        struct pass_column *column = &pass->columns[i];

        column->inference.currency.text[0] = '\0';
        column->cause = read_cell(pass, i, row->record->line);
        if (column->cause || !column->text.ptr)
            pass->table.row[i].kind = CELL_MISSING;
        if (column->cause && !column->is_amount)
            row->unreadable |= column_bit(column->position);
        row->is_nameless &= column->is_amount || pass->table.row[i].kind == CELL_MISSING;
    }
}

/* An amount with a bare comma in it falls into two cells, and pushes the rest along. */
static bool looks_shifted(const struct pass *pass, const struct record *record)
{
    for (size_t i = 0; i < pass->table.width && pass->sheet->header->delimiter == ','; i++) {
        const struct pass_column *column = &pass->columns[i];
        struct slice next = record_cell(record, column->position + 1);

        if (column->is_amount && column->text.len && next.len && is_digit(next.ptr[0]) &&
            !memchr(column->text.ptr, '.', column->text.len))
            return true;
    }
    return false;
}

/* Whether the cells of a row that is not as wide as the header are still under their headings. */
static bool lines_up(struct pass *pass, const struct record *record)
{
    size_t width = pass->sheet->header->record.count;
    enum row_kind kind;

    if (!pass->sheet->header->delimiter)
        return true;
    if (record->count < width)
        kind = record->count < pass->sheet->least_width ? ROW_CUT : ROW_SHORT;
    else if (record_used_width(record) > width)
        kind = ROW_LONG;
    else
        kind = ROW_PADDED;
    count_row(pass, kind, record);
    /* Only a fault if other rows turn out to have no such empty cell. */
    if (kind == ROW_PADDED && looks_shifted(pass, record))
        row_list_add(&pass->sheet->lists[ROW_SHIFTED], record->line);
    return kind < ROW_NO_KEY;
}

static inline void emit(struct pass *pass, const struct record *record)
{
    if (pass->table.faulty)
        return;
    rows_add(&pass->rows, record->line, pass->table.row);
    if (pass->clean.out)
        clean_add(&pass->clean, pass->table.row, record);
}

/* The cells are already read. */
__attribute__((always_inline)) static inline void
take_data(struct pass *pass, const struct record *record, bool lacks_key)
{
    struct table *table = &pass->table;
    bool is_merged = false;

    pass->sheet->data_rows++;
    if (record->count != pass->sheet->header->record.count && !lines_up(pass, record))
        return;
    if (lacks_key) {
        count_row(pass, ROW_NO_KEY, record);
        return;
    }
    for (size_t i = 0; i < table->width; i++) {
        struct pass_column *column = &pass->columns[i];

        if (column->inference.currency.text[0])
            currencies_add(&column->currencies, column->inference.currency, table->row,
                           table->width, record->line,
                           table->columns[i].field->never_release ? SLICE("…") : column->text);
        table_finish_cell(table, i, column->cause, record->line, column->text);
        is_merged |= column->note.merged_down;
    }
    if (is_merged)
        count_row(pass, ROW_MERGED, record);
    if (table->key_count)
        table_finish_row(table, record->line);
    emit(pass, record);
}

static inline bool repeats(const struct pass *pass, const struct record *heading_row)
{
    for (size_t i = pass->table.width; i-- > 0;) {
        const struct pass_column *column = &pass->columns[i];
        struct slice heading = record_cell(heading_row, column->position);

        if (!slice_equal(cell_trim(column->text), cell_trim(heading)))
            return false;
    }
    return pass->table.width > 1 || pass->table.schema->fields[0].type != FIELD_STRING;
}

/* Words in the first cell alone, set off from the table by a blank row or a total. */
static bool is_footnote(const struct pass *pass, const struct record *record)
{
    struct slice text = cell_trim(record_cell(record, 0));

    return pass->sheet->after_gap && pass->table.width > 1 && record_used_width(record) == 1 &&
           memchr(text.ptr, ' ', text.len) && !is_digit(text.ptr[0]);
}

/* Cells that are merged down from the row above make no row by themselves. */
static bool has_own_cells(const struct record *record)
{
    for (size_t at = 0; at < record->count; at++)
        if (cell_trim(record->cells[at]).len && !record_note(record, at).merged_down)
            return true;
    return false;
}

/* ROW_KIND_COUNT for a row that is not skipped. */
static inline enum row_kind reason_to_skip(const struct pass *pass, const struct record *record,
                                           struct presence presence)
{
    const struct header *header = pass->sheet->header;

    if (pass->names_rows && row_set_has(&pass->input->skip_rows, record))
        return ROW_NAMED;
    if (record_is_rule(record))
        return ROW_RULED;
    if (is_footnote(pass, record) && !row_set_has(&pass->input->keep_rows, record))
        return ROW_FOOTNOTE;
    if (presence.values)
        return repeats(pass, &header->lower) ||
                       (header->upper.count && repeats(pass, &header->upper))
                   ? ROW_HEADER_AGAIN
                   : ROW_KIND_COUNT;
    if (!has_own_cells(record))
        return ROW_BLANK;
    for (size_t i = 0; i < pass->table.width; i++)
        if (pass->columns[i].text.len)
            return ROW_KIND_COUNT;
    /* A file in another delimiter from here on, or cut off, has its values out of place. */
    return record->count < pass->sheet->least_width && header->delimiter ? ROW_CUT
                                                                         : ROW_UNDECLARED_ONLY;
}

/* More data has come, so what looked like the end of the table was not. */
static void resume(struct pass *pass)
{
    struct row_list *notes = &pass->sheet->lists[ROW_FOOTNOTE];

    if (notes->tally.count > pass->sheet->lists[ROW_STRAY_NOTE].tally.count) {
        pass->sheet->lists[ROW_STRAY_NOTE] = *notes;
        pass->table.faulty = true;
    }
    pass->sheet->after_gap = false;
}

static inline bool read_plain(const struct pass_column *column, struct slice text, struct cell *out)
{
    if (column->plain == PLAIN_NUMBER) {
        out->kind = CELL_INTEGER;
        return number_read_plain(text, column->inference.point, column->scale, &out->integer);
    }
    out->kind = CELL_TEXT;
    out->text = text;
    return column->plain == PLAIN_TEXT ? inference_is_bare(text) : calendar_is_plain_date(text);
}

/* The short way for most rows of most exports: bare text, plain numbers and dates, each in its
 * place, in a row that is no sum. It declines any other row, and changes nothing then. */
static inline bool take_plain(struct pass *pass, const struct record *record)
{
    struct pass_sheet *sheet = pass->sheet;
    struct pass_column *columns = pass->columns;
    struct cell *row = pass->table.row;
    size_t width = pass->table.width;

    for (size_t i = 0; i < width; i++)
        if (!read_plain(&columns[i], record->cells[columns[i].position], &row[i]))
            return false;
    if (!sums_add_unless_sum(&sheet->totals.sums, row, true))
        return false;
    sheet->has_plain_rows = true;
    sheet->data_rows++;
    emit(pass, record);
    return true;
}

/* The same for any other schema or spelling. It declines a row that has a fault, that leaves blank
 * a field which the rows above it fill, or that is only text, as a header or a ruled line is. */
__attribute__((noinline)) static bool take_calm(struct pass *pass, const struct record *record)
{
    struct totals *totals = &pass->sheet->totals;
    bool has_figure = false;

    for (size_t i = 0; i < pass->table.width; i++) {
        struct pass_column *column = &pass->columns[i];
        struct column *model = &pass->table.columns[i];
        struct slice text = inference_unwrap(&column->inference, record->cells[column->position]);

        column->inference.currency.text[0] = '\0';
        column->cause = CAUSE_NONE;
        column->text = text;
        if (text.len && !column_is_missing(model, text)) {
            if (inference_read(&column->inference, model, text, false, record->line,
                               &pass->table.row[i]))
                return false;
            has_figure |= model->field->type != FIELD_STRING;
        } else if (column->is_key || !column_is_missing(model, text) ||
                   column_bit(column->position) & ~(totals->usually_blank | totals->amounts)) {
            return false;
        } else {
            pass->table.row[i].kind = CELL_MISSING;
        }
    }
    if (!has_figure || !sums_add_unless_sum(&totals->sums, pass->table.row, false))
        return false;
    take_data(pass, record, false);
    return true;
}

static void take_or_doubt(struct pass *pass, const struct record *record, bool lacks_key)
{
    struct pass_sheet *sheet = pass->sheet;
    struct totals_row row = {record, pass->table.row, .is_nameless = true, .lacks_key = lacks_key};
    bool is_kept = pass->names_rows && row_set_has(&pass->input->keep_rows, record);

    read_cells(pass, &row);
    if (is_kept) {
        count_row(pass, ROW_KEPT, record);
        totals_keep(&sheet->totals, row.cells);
    } else if (!totals_judge(&sheet->totals, &row)) {
        sheet->after_gap = true;
        return;
    }
    if (sheet->after_gap)
        resume(pass);
    take_data(pass, record, lacks_key);
}

static bool reads_bad_bytes(const struct pass *pass, const struct record *record)
{
    for (size_t i = 0; i < pass->table.width; i++)
        if (record_has_bad_bytes(record, pass->columns[i].position))
            return true;
    return pass->input->all_columns && record_has_any_bad_bytes(record);
}

__attribute__((noinline)) static bool take_any(struct pass *pass, const struct record *record)
{
    struct pass_sheet *sheet = pass->sheet;
    const struct header *header = sheet->header;

    if (record->line <= header->record.line) {
        if (record->line < header->first_line && record_used_width(record))
            count_row(pass, ROW_TITLE, record);
        return true;
    }
    struct presence presence = pick_cells(pass, record);
    enum row_kind skipped = reason_to_skip(pass, record, presence);

    if (skipped != ROW_KIND_COUNT) {
        count_row(pass, skipped, record);
        totals_gap(&sheet->totals);
        sheet->after_gap |= skipped <= ROW_NAMED;
    } else if (record->damaged && reads_bad_bytes(pass, record)) {
        sheet->flaw = (struct flaw){FLAW_ENCODING, record->line};
    } else {
        take_or_doubt(pass, record, presence.missing_keys);
    }
    return !pass->table.out_of_memory && !sheet->flaw.kind;
}

bool pass_add(void *context, const struct record *record)
{
    struct pass *pass = context;
    const struct totals *totals = &pass->sheet->totals;

    if (totals->is_calm && record->far_from_end && record->count == totals->width &&
        !record->damaged && !pass->names_rows &&
        ((pass->may_be_plain && take_plain(pass, record)) || take_calm(pass, record)))
        return true;
    return take_any(pass, record);
}

bool pass_is_stale(struct pass *pass, unsigned *readings)
{
    bool stale = false;

    for (size_t i = 0; i < pass->table.width; i++) {
        pass->columns[i].inference.has_unmarked |= pass->sheet->has_plain_rows;
        inference_end(&pass->columns[i].inference, pass->table.columns[i].field);
        readings[i] = pass->columns[i].inference.open;
        stale |= pass->columns[i].inference.stale;
    }
    return stale;
}
