/* CSV and TSV, split as a spreadsheet would split them.
 *
 * Which delimiter a spreadsheet picks depends on its locale, so the file is read with each. This is
 * why libcsv is not used: under a foreign delimiter the quotes fall where no CSV parser accepts
 * them, and a spreadsheet carries on. */
#include <inttypes.h>

#include "validators/content/decode.h"
#include "validators/content/format.h"
#include "validators/content/words.h"

#define DELIMITERS ",;\t"

struct sheet {
    const struct subject *subject;
    struct slice rest;
    uint8_t delimiter;
    uint8_t own; /* the delimiter that the file was written with */
    uint64_t line, column;
    struct buffer unquoted;
    bool has_open_quote;
};

static struct slice take_bare(struct sheet *sheet)
{
    struct slice rest = sheet->rest;
    size_t len = 0;

    while (len < rest.len && rest.ptr[len] != sheet->delimiter && rest.ptr[len] != '\n' &&
           rest.ptr[len] != '\r')
        len++;
    sheet->rest = slice_skip(rest, len);
    return slice_head(rest, len);
}

/* What follows a closing quote belongs to the cell, as in Excel. */
static struct slice take_cell(struct sheet *sheet)
{
    struct slice piece;

    if (sheet->rest.len == 0 || sheet->rest.ptr[0] != '"')
        return take_bare(sheet);
    sheet->rest = slice_skip(sheet->rest, 1);
    buffer_clear(&sheet->unquoted);
    for (;;) {
        sheet->has_open_quote = !slice_split(&sheet->rest, '"', &piece);
        sheet->line += line_at(piece, piece.len) - 1;
        buffer_add(&sheet->unquoted, piece);
        if (!slice_strip_prefix(&sheet->rest, SLICE("\"")))
            break;
        buffer_add_byte(&sheet->unquoted, '"');
    }
    buffer_add(&sheet->unquoted, take_bare(sheet));
    return buffer_slice(&sheet->unquoted);
}

/* Moves past the delimiter or line end, and says whether it was a line end. */
static bool take_separator(struct sheet *sheet)
{
    bool ends_row = sheet->rest.len == 0 || sheet->rest.ptr[0] != sheet->delimiter;

    if (ends_row && slice_starts_with(sheet->rest, SLICE("\r\n")))
        sheet->rest = slice_skip(sheet->rest, 1);
    sheet->rest = slice_skip(sheet->rest, 1);
    sheet->line += ends_row;
    sheet->column = ends_row ? 1 : sheet->column + 1;
    return ends_row;
}

/* Takes =, +, - or @, or its full-width form, and gives the plain one. Zero if there is none. */
static uint8_t take_sign(struct slice *cell)
{
    static const char *const wide[] = {"\uff1d", "\uff0b", "\uff0d", "\uff20"};
    static const uint8_t plain[] = "=+-@";

    for (size_t i = 0; i < COUNT(wide); i++)
        if (slice_strip_prefix(cell, slice_of(&plain[i], 1)) ||
            slice_strip_prefix(cell, slice_text(wide[i])))
            return plain[i];
    return 0;
}

static void drop(struct slice *s, const char *set)
{
    *s = slice_skip(*s, leading(*s, set).len);
}

/* What may follow the sign of a number, in any locale; or the dashes that stand for none. */
static bool is_number(struct slice s)
{
    static const char currency[] = " $\u00a3\u20ac\u00a5\u00a0";

    if (leading(s, "-").len == s.len || is_any(s, NAMES("inf", "infinity", "nan")))
        return true;
    drop(&s, currency);
    struct slice digits = leading(s, DIGITS ".,' \u00a0\u202f");

    s = slice_skip(s, digits.len);
    if (digits.len && s.len > 1 && is_one_of(s.ptr[0], "eE")) {
        s = slice_skip(s, is_one_of(s.ptr[1], "+-") ? 2 : 1);
        drop(&s, DIGITS);
    }
    drop(&s, currency);
    return digits.len && (s.len == 0 || slice_is(s, "%"));
}

/* Whether a formula could reach out: it calls a function, or names a DDE server or another sheet.
 * It ends at the file's own delimiter, unless that could be a decimal comma. */
static bool can_act(struct slice s, uint8_t own)
{
    for (size_t i = 1; i < s.len; i++) {
        bool follows_name = is_one_of(s.ptr[i - 1], LETTERS DIGITS);
        bool leads_digit = i + 1 < s.len && is_one_of(s.ptr[i + 1], DIGITS);

        if (s.ptr[i] == own && !(own == ',' && follows_name && leads_digit))
            return false;
        if (s.ptr[i] == '|' || (follows_name && s.ptr[i] == '('))
            return true;
    }
    return false;
}

/* Under a foreign delimiter every row that starts with a negative number is one cell that starts
 * with a minus, so there a sign alone is not enough. */
static bool is_formula(const struct sheet *sheet, struct slice cell)
{
    if (cell.len == 0 || !is_one_of(cell.ptr[0], "=+-@\xef" SPACES))
        return false;
    struct slice rest = slice_trim(cell);
    uint8_t sign = take_sign(&rest);

    if (sign == '=')
        return rest.len > 0;
    if (sheet->delimiter != sheet->own || cell.ptr[0] == ' ')
        return sign && can_act(rest, sheet->own);
    if (sign == '@')
        return rest.len > 0;
    return (sign || is_one_of(cell.ptr[0], "\t\r\n")) && !is_number(rest);
}

static bool check_own_cell(const struct sheet *sheet, struct slice cell, uint64_t line,
                           struct error *err)
{
    const struct limits *limits = sheet->subject->survey->limits;

    if (sheet->has_open_quote)
        return refuse(err, "the quote that opens on line %" PRIu64 " is never closed", line);
    if (cell.len > limits->cell_bytes)
        return fail_as(err, ERROR_TOO_LARGE,
                       "line %" PRIu64 " has a cell of more than %s (the limit cellBytes)", line,
                       units_format(UNIT_BYTES, limits->cell_bytes).text);
    if (sheet->column > limits->table_columns)
        return fail_as(err, ERROR_TOO_LARGE,
                       "line %" PRIu64 " has more than %" PRIu64
                       " columns (the limit tableColumns)",
                       line, limits->table_columns);
    return true;
}

static bool read_cells(const struct subject *subject, struct slice text, uint8_t delimiter,
                       uint8_t own, struct error *err)
{
    struct sheet sheet = {subject, text, delimiter, own, 1, 1, buffer_new(text.len + 1), false};
    const char *note = delimiter == own ? "" : ", where a spreadsheet splits at another delimiter";
    bool ok = true;

    while (ok && sheet.rest.len) {
        uint64_t line = sheet.line;
        struct slice cell = take_cell(&sheet);

        if (is_formula(&sheet, cell))
            subject_feature(subject, FEATURE_FORMULA,
                            "line %" PRIu64 ", column %" PRIu64 "%s: %.*s", line, sheet.column,
                            note, EXCERPT(cell));
        ok = buffer_ok(&sheet.unquoted, err) &&
             (delimiter != own || check_own_cell(&sheet, cell, line, err));
        bool ends_row = take_separator(&sheet);

        if (delimiter == own) {
            subject_text(subject, cell);
            subject_text(subject, ends_row ? SLICE("\n") : SLICE("\t"));
        }
    }
    buffer_free(&sheet.unquoted);
    return ok;
}

/* The one that a "sep=" line names, or else the commonest outside quotes in the first row. */
static uint8_t own_delimiter(struct slice text, uint8_t usual)
{
    size_t counts[UINT8_MAX + 1] = {0};
    bool is_quoted = false;

    struct slice hint = slice_skip(text, slice_starts_with(text, SLICE("\"")));

    if (starts_with(hint, "sep=") && hint.len > 4 && !is_one_of(hint.ptr[4], "\r\n"))
        return hint.ptr[4];
    for (size_t i = 0; i < text.len && (is_quoted || !is_one_of(text.ptr[i], "\r\n")); i++) {
        is_quoted ^= text.ptr[i] == '"';
        counts[text.ptr[i]] += !is_quoted;
    }
    for (const char *other = DELIMITERS "|"; *other; other++)
        if (counts[(uint8_t)*other] > counts[usual])
            usual = (uint8_t)*other;
    return usual;
}

bool read_csv(const struct subject *subject, struct error *err)
{
    const uint64_t *formulas = &subject->account->counts[FEATURE_FORMULA], before = *formulas;
    AUTO_BUFFER struct buffer storage = {0};
    struct slice text;

    if (!decode_text(subject->bytes, &storage, &text, err))
        return false;
    uint8_t own = own_delimiter(text, strcmp(subject->format->type, "tsv") == 0 ? '\t' : ',');

    /* Splitting at one byte of a character would hide how the next cell starts. */
    if (own > 0x7f)
        return refuse(err, "its sep= line names a delimiter outside ASCII. Use commas");
    if (!read_cells(subject, text, own, own, err))
        return false;
    for (const char *other = DELIMITERS; *other && *formulas == before; other++)
        if ((uint8_t)*other != own && !read_cells(subject, text, (uint8_t)*other, own, err))
            return false;
    return true;
}
