#include "validators/table/totals.h"

#include <inttypes.h>

#include "common/base/scan.h"
#include "validators/table/row_set.h"
#include "validators/table/spelling.h"

/* Rows by which the usual shape is known, and rows whose sum no row of data equals by chance. */
enum { LEARNING_ROWS = 200, BEYOND_CHANCE = 10, MASK_COLUMNS = 64 };

/* All that speaks for a row's being a total. */
struct evidence {
    struct shape shape;
    struct sum_match match;
    uint64_t blanks; /* the columns that it alone leaves blank */
    int blank_count;
};

static uint64_t label_columns(const struct totals *totals)
{
    uint64_t all = totals->width < MASK_COLUMNS ? (UINT64_C(1) << totals->width) - 1 : UINT64_MAX;

    return all & ~totals->amounts;
}

/* The first row may be an opening balance, so it sets the shape only until there is a second. */
static uint64_t usually_filled(const struct totals *totals)
{
    if (totals->sums.now.rows <= 1)
        return totals->first.filled;
    return label_columns(totals) & ~totals->usually_blank;
}

static uint64_t find_filled(const struct totals *totals, const struct record *record)
{
    uint64_t filled = 0;

    for (size_t at = 0; at < record->count && at < MASK_COLUMNS; at++)
        if (record->cells[at].len && cell_trim(record->cells[at]).len)
            filled |= UINT64_C(1) << at;
    return filled & label_columns(totals);
}

/* Whether an earlier row had this text, as far as is remembered. */
static bool remember(struct totals *totals, struct slice text)
{
    size_t hash = 0;

    for (size_t i = 0; i < text.len; i++)
        hash = (hash * 31 + text.ptr[i]) % TOTALS_SEEN_BITS;
    bool was_seen = totals->seen[hash / 64] >> hash % 64 & 1;

    if (totals->sums.now.rows < BEYOND_CHANCE)
        totals->seen[hash / 64] |= UINT64_C(1) << hash % 64;
    return was_seen;
}

/* After "Total", a number is a count or the total of a column that is not read. */
static void read_labels(struct totals *totals, const struct record *record, struct shape *shape)
{
    for (uint64_t rest = shape->filled; rest; rest &= rest - 1) {
        struct slice text = cell_trim(record->cells[__builtin_ctzll(rest)]);
        bool has_digit = false, has_letter = false;

        for (size_t i = 0; i < text.len; i++) {
            has_digit |= is_digit(text.ptr[i]);
            has_letter |= is_letter(text.ptr[i]) || text.ptr[i] > INT8_MAX;
        }
        enum label label = has_letter ? label_read(&totals->filter, text) : LABEL_NONE;

        shape->leads_with_total |= label == LABEL_TOTAL && !shape->labels;
        shape->labels += !(shape->label && spelling_could_be(FIELD_NUMBER, text));
        shape->label = label > shape->label ? label : shape->label;
        shape->has_prose |= has_letter && (!has_digit || memchr(text.ptr, ' ', text.len));
        if (has_letter && !has_digit) {
            shape->words++;
            shape->is_unfamiliar |= !remember(totals, text);
        }
    }
}

static bool is_only_a_total(const struct shape *shape)
{
    return shape->leads_with_total && shape->labels == 1;
}

/* It equals a sum, and names nothing that a row of data would. */
static bool is_certain(const struct totals *totals, const struct totals_row *row,
                       const struct evidence *is)
{
    const struct shape *shape = &is->shape;
    bool names_nothing = (row->is_nameless && is->blanks) || row->lacks_key;

    if (is->match.closeness != SUM_EQUAL || shape->label == LABEL_BALANCE)
        return false;
    if (!shape->label)
        return names_nothing && !shape->labels && is->match.rows > 1;
    bool is_among_codes = shape->has_prose && !totals->has_prose && is->match.rows > 1;

    return names_nothing || is_only_a_total(shape) ||
           (shape->labels == 1 && (is->blank_count > 1 || is_among_codes));
}

static struct doubt find_doubt(const struct totals *totals, const struct totals_row *row,
                               const struct evidence *is)
{
    const struct shape *shape = &is->shape;
    bool is_sum = is->match.closeness >= SUM_PARTLY;
    bool cannot_be_data = row->lacks_key || row->unreadable;

    if (shape->label == LABEL_BALANCE)
        return (struct doubt){.reason = DOUBT_BALANCE};
    if (is_sum && (shape->label || row->lacks_key))
        return (struct doubt){.reason = DOUBT_SUM_ABOVE};
    if (is_only_a_total(shape) && totals->width > 1)
        return (struct doubt){.reason = DOUBT_NAME};
    if (shape->label && (cannot_be_data || (is->match.closeness && shape->labels == 1)))
        return (struct doubt){.reason = DOUBT_NAME};
    if (is_sum && is->blanks && (is->match.rows > 1 || is->blank_count > 1 || !shape->labels))
        return (struct doubt){.reason = DOUBT_SUM_ABOVE, .blanks = is->blanks};
    return (struct doubt){.reason = shape->label && is->blanks ? DOUBT_NAME : DOUBT_NONE,
                          .blanks = is->blanks};
}

static bool is_threadbare(const struct shape *shape, int blank_count)
{
    return blank_count > 1 && shape->words <= 1 && shape->labels <= 1 + shape->words;
}

static bool has_amount(const struct totals *totals, const struct record *record)
{
    for (size_t at = 0; at < record->count; at++)
        if ((at >= MASK_COLUMNS || totals->amounts >> at & 1) && cell_trim(record->cells[at]).len)
            return true;
    return false;
}

/* What would be too little to doubt any row but the last. */
static enum doubt_reason doubt_if_last(const struct totals *totals, const struct evidence *is)
{
    const struct shape *shape = &is->shape;
    uint64_t rows = is->match.closeness >= SUM_PARTLY ? is->match.rows : 0;
    bool is_whole = is->match.closeness == SUM_EQUAL;
    bool in_series = totals->in_series && is->match.start == totals->sums.latest;
    uint64_t least = in_series ? 1 : shape->labels == 1 ? 2 : 3;

    if (rows >= BEYOND_CHANCE || (is_whole && shape->is_unfamiliar && rows >= least) ||
        (is_whole && rows > 1 && (in_series || (!shape->labels && rows > 2))))
        return DOUBT_SUM_ABOVE;
    return totals->sums.now.rows > 1 && is_threadbare(shape, is->blank_count) ? DOUBT_SHAPE
                                                                              : DOUBT_NONE;
}

static void add_doubt(struct totals *totals, struct doubt doubt)
{
    /* A full list gives up its last, but never a firm one for one that may yet fall. */
    if (totals->doubt_count < TOTALS_MAX_DOUBTS)
        totals->doubts[totals->doubt_count++] = doubt;
    else
        totals->doubts[TOTALS_MAX_DOUBTS - 1].blanks = 0;
}

static void learn_blanks(struct totals *totals, uint64_t blanks)
{
    size_t kept = 0;

    if (!(blanks & ~totals->usually_blank))
        return;
    totals->usually_blank |= blanks;
    for (size_t i = 0; i < totals->doubt_count; i++)
        if (!totals->doubts[i].blanks || totals->doubts[i].blanks & ~totals->usually_blank)
            totals->doubts[kept++] = totals->doubts[i];
    totals->doubt_count = kept;
}

/* A total may stand above its rows, as in a pivot table, and an opening balance always does. */
static void doubt_first(struct totals *totals, bool at_end)
{
    const struct shape *first = &totals->first;
    int blanks = __builtin_popcountll(usually_filled(totals) & ~first->filled);
    uint64_t rows = sums_below_first(&totals->sums);
    enum doubt_reason reason = DOUBT_NONE;

    if ((rows && first->label) || (rows > 1 && blanks) ||
        (at_end && rows >= (first->words ? 3 : BEYOND_CHANCE)))
        reason = DOUBT_SUM_BELOW;
    else if (at_end && first->label && blanks)
        reason = DOUBT_NAME;
    else if (at_end && totals->sums.now.rows > 2 && is_threadbare(first, blanks))
        reason = DOUBT_SHAPE;
    if (reason && totals->first_line)
        add_doubt(totals, (struct doubt){.reason = reason, .line = totals->first_line});
    if (reason)
        totals->first_line = 0;
}

static void take(struct totals *totals, const struct totals_row *row, const struct shape *shape,
                 bool is_doubted)
{
    if (!totals->sums.now.rows) {
        totals->first = *shape;
        totals->first_line = is_doubted ? 0 : row->record->line;
    } else if (!is_doubted) {
        learn_blanks(totals, label_columns(totals) & ~shape->filled);
    }
    totals->has_prose |= shape->has_prose;
    sums_add(&totals->sums, row->cells, is_doubted);
    if (totals->first_line && totals->sums.now.rows <= LEARNING_ROWS)
        doubt_first(totals, false);
}

static bool weigh(struct totals *totals, const struct totals_row *row, const struct evidence *is)
{
    uint64_t line = row->record->line, rows = totals->sums.now.rows;
    struct doubt doubt = find_doubt(totals, row, is);

    doubt.line = line;
    if (is_certain(totals, row, is)) {
        /* If it leaves out the rows in doubt, they are totals too. */
        for (size_t i = 0; i < totals->doubt_count && is->match.omits_doubted; i++)
            totals->doubts[i].blanks = 0;
        tally_add(&totals->skipped, line, SLICE(""));
        sums_close(&totals->sums, is->match);
        totals->has_totals = true;
        return false;
    }
    if (doubt.reason && (row->lacks_key || row->unreadable)) {
        doubt.blanks = 0;
        doubt.is_total_after =
            row->lacks_key && is->match.closeness == SUM_EQUAL && !is->shape.label ? rows : 0;
        add_doubt(totals, doubt);
        sums_start(&totals->sums);
        return false;
    }
    if (doubt.reason)
        add_doubt(totals, doubt);
    else if (is->shape.leads_with_total)
        tally_add(&totals->named, line, SLICE(""));
    totals->if_last =
        (struct doubt){.reason = (doubt.reason && !doubt.blanks) || !has_amount(totals, row->record)
                                     ? DOUBT_NONE
                                     : doubt_if_last(totals, is),
                       .line = line};
    bool ends_group = is->match.closeness == SUM_EQUAL && (is->match.rows > 1 || doubt.reason);

    take(totals, row, &is->shape, doubt.reason);
    totals->if_last_rows = totals->sums.now.rows;
    if (ends_group)
        sums_start(&totals->sums);
    totals->in_series |= ends_group && is->match.rows > 1;
    return true;
}

bool totals_judge(struct totals *totals, const struct totals_row *row)
{
    struct evidence is = {.shape.filled = find_filled(totals, row->record)};
    bool is_data = true;

    is.blanks = usually_filled(totals) & ~(is.shape.filled & ~row->unreadable);
    is.blank_count = __builtin_popcountll(is.blanks);
    if (totals->is_calm && row->record->far_from_end && !is.blanks && !row->lacks_key &&
        !sums_match(&totals->sums, row->cells, false).closeness) {
        sums_add(&totals->sums, row->cells, false);
    } else {
        read_labels(totals, row->record, &is.shape);
        is.match = sums_match(&totals->sums, row->cells, is.blanks || is.shape.label);
        is_data = weigh(totals, row, &is);
    }
    totals->is_calm =
        totals->sums.now.rows > LEARNING_ROWS && !totals->has_totals && !totals->doubt_count;
    return is_data;
}

void totals_keep(struct totals *totals, const struct cell *cells)
{
    sums_add(&totals->sums, cells, false);
}

void totals_gap(struct totals *totals)
{
    sums_start(&totals->sums);
    totals->is_calm = totals->in_series = false;
}

static void explain_doubts(const struct totals *totals, enum doubt_reason reason,
                           const struct findings *findings)
{
    static const char *const reasons[DOUBT_REASONS] = {
        [DOUBT_SUM_ABOVE] = "a total, since it equals the sum of rows above it",
        [DOUBT_SUM_BELOW] = "a total, since it equals the sum of rows below it",
        [DOUBT_NAME] = "a total by its name, but is not the sum above it, so rows may be missing",
        [DOUBT_BALANCE] = "a balance, by its name",
        [DOUBT_SHAPE] = "a total or a balance, since it leaves blank what every other row fills",
    };
    struct row_list rows = {0};

    for (size_t i = 0; i < totals->doubt_count; i++)
        if (totals->doubts[i].reason == reason)
            row_list_add(&rows, totals->doubts[i].line);
    if (!rows.tally.count)
        return;
    AUTO_JSON json_t *choices = NULL;

    row_list_offer(&rows, "skipRows", "Leave out", &choices);
    row_list_offer(&rows, "keepRows", "Count as data", &choices);
    struct findings offering = findings_offering(findings, choices);

    findings_add(&offering, rows.tally.line, NULL, rows.tally.count,
                 "%s: this may be %s. If it is no data, name it in the input's `skipRows`, and if "
                 "it is, in `keepRows`: by the text of a cell, or as {line: %" PRIu64 "}.",
                 tally_cases(&rows.tally).text, reasons[reason], rows.tally.line);
}

static void settle(struct totals *totals)
{
    bool is_listed = false;

    for (struct doubt *doubt = totals->doubts; doubt < totals->doubts + totals->doubt_count;
         doubt++) {
        is_listed |= doubt->line == totals->if_last.line;
        if (doubt->is_total_after && doubt->is_total_after == totals->sums.now.rows) {
            doubt->reason = DOUBT_NONE;
            tally_add(&totals->skipped, doubt->line, SLICE(""));
        }
    }
    if (!is_listed && totals->if_last_rows == totals->sums.now.rows)
        add_doubt(totals, totals->if_last);
    doubt_first(totals, true);
}

void totals_explain(struct totals *totals, bool is_partial, const struct findings *findings)
{
    settle(totals);
    for (enum doubt_reason reason = DOUBT_NONE + 1; reason < DOUBT_REASONS; reason++)
        if (!is_partial || reason != DOUBT_NAME)
            explain_doubts(totals, reason, findings);
    if (totals->skipped.count)
        reply_notice(findings->reply, findings->file,
                     "Skipped as a totals row that equals the sum above it: %s.",
                     tally_cases(&totals->skipped).text);
    if (totals->named.count)
        reply_notice(
            findings->reply, findings->file,
            "Kept as data, though named like a total, since it is not the sum above it: %s.",
            tally_cases(&totals->named).text);
}
