#include "validators/table/pass.h"

#include "validators/table/number.h"

void pass_free(struct pass *pass)
{
    table_free(&pass->table);
    arena_free(&pass->held_arena);
}

static enum cell_kind plain_kind(const struct column *column)
{
    const struct field *field = column->field;

    if (column->constrained || !column->only_empty_is_missing)
        return CELL_MISSING;
    if (value_is_numeric(field->type))
        return field_cell_kind(field) == CELL_INTEGER ? CELL_INTEGER : CELL_MISSING;
    return field->type == FIELD_STRING && !field->format ? CELL_TEXT : CELL_MISSING;
}

static void plan_plain_rows(struct pass *pass)
{
    bool all = !pass->is_sheet && !pass->table.key_count, has_number = false;

    for (size_t i = 0; i < pass->table.width; i++) {
        struct pass_column *column = &pass->columns[i];

        column->plain = plain_kind(&pass->table.columns[i]);
        column->scale = value_scale(pass->table.columns[i].field);
        all &= column->plain != CELL_MISSING;
        has_number |= column->plain == CELL_INTEGER;
    }
    pass->may_be_plain = all && has_number;
}

bool pass_begin(struct pass *pass, const unsigned *readings, struct writer *rows,
                struct writer *csv, struct error *err)
{
    const struct schema *schema = &pass->input->schema;
    struct columns key = pass->input->key;
    struct arena *arena = &pass->table.arena;

    if (!table_open(schema, &pass->table, err))
        return false;
    if (!(pass->columns = arena_alloc(arena, schema->field_count, sizeof *pass->columns)))
        return fail_memory(err);
    for (size_t i = 0; i < key.count; i++)
        pass->columns[key.at[i]].is_key = true;
    for (size_t i = 0; i < schema->field_count; i++) {
        struct pass_column *column = &pass->columns[i];

        column->inference = inference_begin(&schema->fields[i], readings[i]);
        column->position = pass->header->positions[i];
        column->is_summed = !column->is_key && value_is_numeric(schema->fields[i].type);
        if (column->position >= pass->least_width)
            pass->least_width = column->position + 1;
    }
    pass->label = key.count ? key.at[0] : 0;
    plan_plain_rows(pass);
    pass->rows = rows_begin(rows, schema->kinds);
    return !csv || clean_begin(csv, pass->input, pass->header, arena, &pass->clean, err);
}

static void count_row(struct pass *pass, enum row_kind kind, const struct record *record)
{
    tally_add(&pass->tallies[kind], record->line, SLICE(""));
    pass->table.faulty |= kind >= ROW_NO_KEY;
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
        struct slice text =
            inference_unwrap(&column->inference, record_cell(record, column->position));
        bool missing = column_is_missing(&pass->table.columns[i], text);

        column->text = missing ? (struct slice){0} : text;
        presence.values += !missing && text.len;
        presence.missing_keys += (missing || !text.len) && column->is_key;
    }
    return presence;
}

static inline enum cause read_cell(struct pass *pass, size_t i, const struct record *record)
{
    struct pass_column *column = &pass->columns[i];

    pass->table.row[i].kind = CELL_MISSING;
    if (!column->text.ptr)
        return CAUSE_NONE;
    return inference_read(&column->inference, &pass->table.columns[i], column->text,
                          record_is_native(record, column->position), record->line,
                          &pass->table.row[i]);
}

/* An amount with a bare comma in it falls into two cells, and pushes the rest along. */
static bool looks_shifted(const struct pass *pass, const struct record *record)
{
    for (size_t i = 0; i < pass->table.width && pass->delimiter == ','; i++) {
        const struct pass_column *column = &pass->columns[i];
        struct slice next = record_cell(record, column->position + 1);

        if (column->is_summed && column->text.len && next.len && is_digit(next.ptr[0]) &&
            !memchr(column->text.ptr, '.', column->text.len))
            return true;
    }
    return false;
}

/* Whether the cells of a row that is not as wide as the header are still under their headings. */
static bool lines_up(struct pass *pass, const struct record *record)
{
    size_t width = pass->header->record.count;
    enum row_kind kind;

    if (pass->is_sheet)
        return true;
    if (record->count < width)
        kind = record->count < pass->least_width ? ROW_CUT : ROW_SHORT;
    else if (record_used_width(record) > width)
        kind = ROW_LONG;
    else
        kind = ROW_PADDED;
    count_row(pass, kind, record);
    /* Only a fault if other rows turn out to have no such empty cell. */
    if (kind == ROW_PADDED && looks_shifted(pass, record))
        tally_add(&pass->tallies[ROW_SHIFTED], record->line, SLICE(""));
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

/* The cells are already picked. */
static inline void take_data(struct pass *pass, const struct record *record,
                             struct presence presence)
{
    struct table *table = &pass->table;

    pass->data_rows++;
    if (record->count != pass->header->record.count && !lines_up(pass, record))
        return;
    if (presence.missing_keys) {
        count_row(pass, ROW_NO_KEY, record);
        return;
    }
    for (size_t i = 0; i < table->width; i++) {
        table_finish_cell(table, i, read_cell(pass, i, record), record->line,
                          pass->columns[i].text);
        if (pass->columns[i].is_summed)
            sum_add(&pass->columns[i].sum, &table->row[i]);
    }
    if (table->key_count)
        table_finish_row(table, record->line);
    emit(pass, record);
}

/* Whether the row has a number, and each that it has is the sum of its column so far. */
static bool equals_sums(struct pass *pass, const struct record *record)
{
    size_t compared = 0;

    for (size_t i = 0; i < pass->table.width; i++) {
        struct pass_column *column = &pass->columns[i];

        if (!column->is_summed || !column->text.len || totals_label(column->text))
            continue;
        if (read_cell(pass, i, record) || !sum_equals(&column->sum, &pass->table.row[i]))
            return false;
        compared++;
    }
    return compared > 0 && pass->data_rows > 0;
}

static bool has_sums(const struct pass *pass)
{
    for (size_t i = 0; i < pass->table.width; i++)
        if (pass->columns[i].is_summed)
            return true;
    return false;
}

static void settle_held(struct pass *pass, bool is_last)
{
    const struct record *record = &pass->held;
    struct presence presence = pick_cells(pass, record);
    enum label label = totals_label(pass->columns[pass->label].text);
    bool equal = equals_sums(pass, record);

    if (equal && (is_last || label)) {
        count_row(pass, is_last ? ROW_TOTALS : ROW_SUBTOTAL, record);
    } else if (is_last && label == LABEL_TOTAL && has_sums(pass)) {
        if (!pass->table.faulty) /* otherwise the sum lacks the faulty rows, and proves nothing */
            count_row(pass, ROW_WRONG_TOTAL, record);
    } else {
        if (label)
            count_row(pass, ROW_NAMED_TOTAL, record);
        take_data(pass, record, presence);
    }
    pass->held.line = 0;
    arena_free(&pass->held_arena);
}

static inline bool may_be_totals(const struct pass *pass, const struct record *record,
                                 struct presence presence)
{
    const struct pass_column *label = &pass->columns[pass->label];

    return presence.missing_keys || !label->text.len || totals_label(label->text) ||
           (label->position && totals_label(record->cells[0]));
}

static inline bool repeats_header(const struct pass *pass)
{
    for (size_t i = pass->table.width; i-- > 0;) {
        const struct pass_column *column = &pass->columns[i];
        struct slice heading = pass->header->record.cells[column->position];

        if (!slice_equal(cell_trim(column->text), cell_trim(heading)))
            return false;
    }
    return pass->table.width > 1 || pass->table.schema->fields[0].type != FIELD_STRING;
}

/* Words in the first cell alone, set off from the table by a blank row or a total. */
static bool is_footnote(const struct pass *pass, const struct record *record)
{
    struct slice text = cell_trim(record->cells[0]);

    return pass->table.width > 1 && record_used_width(record) == 1 &&
           memchr(text.ptr, ' ', text.len) && !is_digit(text.ptr[0]);
}

/* ROW_KIND_COUNT for a row that is not skipped. */
static inline enum row_kind reason_to_skip(const struct pass *pass, const struct record *record,
                                           struct presence presence)
{
    if (presence.values == 0) {
        size_t used = record_used_width(record);

        /* A file in another delimiter from here on, or cut off, has its values out of place. */
        if (used && record->count < pass->least_width && !pass->is_sheet &&
            !(pass->after_gap && is_footnote(pass, record)))
            return ROW_CUT;
        return used ? ROW_UNDECLARED_ONLY : ROW_BLANK;
    }
    if (pass->after_gap && is_footnote(pass, record))
        return ROW_FOOTNOTE;
    return repeats_header(pass) ? ROW_HEADER_AGAIN : ROW_KIND_COUNT;
}

/* More data has come, so what looked like the end of the table was not. */
static void resume(struct pass *pass)
{
    if (pass->tallies[ROW_FOOTNOTE].count) {
        pass->tallies[ROW_STRAY_NOTE] = pass->tallies[ROW_FOOTNOTE];
        pass->table.faulty = true;
    }
    if (pass->held.line)
        settle_held(pass, false);
    pass->after_gap = false;
}

/* The short way for most rows of most exports: bare text and plain numbers, each in its place.
 * It declines any other row, and changes nothing then. */
static inline bool take_plain(struct pass *pass, const struct record *record)
{
    struct pass_column *columns = pass->columns;
    struct cell *row = pass->table.row;
    size_t width = pass->table.width;

    if (!pass->may_be_plain || pass->after_gap || !pass->data_rows ||
        record->count != pass->header->record.count || totals_label(record->cells[0]) ||
        totals_label(record->cells[columns[pass->label].position]))
        return false;
    for (size_t i = 0; i < width; i++) {
        struct slice text = record->cells[columns[i].position];

        row[i].kind = columns[i].plain;
        row[i].text = text;
        if (columns[i].plain == CELL_TEXT ? !inference_is_bare(text)
                                          : !number_read_plain(text, columns[i].inference.point,
                                                               columns[i].scale, &row[i].integer))
            return false;
    }
    for (size_t i = 0; i < width; i++) {
        if (columns[i].plain == CELL_INTEGER) {
            sum_add(&columns[i].sum, &row[i]);
            columns[i].inference.has_unmarked = true;
        }
    }
    pass->data_rows++;
    emit(pass, record);
    return true;
}

__attribute__((noinline)) static bool take_any(struct pass *pass, const struct record *record)
{
    if (record->line <= pass->header->record.line) {
        if (record->line < pass->header->record.line && record_used_width(record))
            count_row(pass, ROW_TITLE, record);
        return true;
    }
    struct presence presence = pick_cells(pass, record);
    enum row_kind skipped = reason_to_skip(pass, record, presence);

    if (skipped != ROW_KIND_COUNT) {
        count_row(pass, skipped, record);
        pass->after_gap |= skipped == ROW_BLANK;
        return true;
    }
    if (pass->after_gap) {
        resume(pass);
        pick_cells(pass, record);
    }
    if (may_be_totals(pass, record, presence)) {
        pass->table.out_of_memory |= !record_copy(record, &pass->held_arena, &pass->held);
        pass->after_gap = true;
    } else {
        take_data(pass, record, presence);
    }
    return !pass->table.out_of_memory;
}

static bool reads_bad_bytes(const struct pass *pass, const struct record *record)
{
    for (size_t i = 0; i < pass->table.width; i++)
        if (record_has_bad_bytes(record, pass->columns[i].position))
            return true;
    return pass->input->all_columns && record_has_any_bad_bytes(record);
}

bool pass_add(void *context, const struct record *record)
{
    struct pass *pass = context;

    if (record->damaged && record->line >= pass->header->record.line &&
        reads_bad_bytes(pass, record)) {
        pass->flaw = (struct flaw){FLAW_ENCODING, record->line};
        return false;
    }
    return take_plain(context, record) || take_any(context, record);
}

void pass_end(struct pass *pass)
{
    if (pass->held.line)
        settle_held(pass, true);
    rows_end(&pass->rows);
}

bool pass_is_stale(const struct pass *pass, unsigned *readings)
{
    bool stale = false;

    for (size_t i = 0; i < pass->table.width; i++) {
        readings[i] = pass->columns[i].inference.open;
        stale |= pass->columns[i].inference.stale;
    }
    return stale;
}
