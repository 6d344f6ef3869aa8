#include "renderer/column.h"

#include <ctype.h>
#include <math.h>

#include "common/base/scan.h"
#include "common/base/utf8.h"

enum {
    /* A number with no scale is held to this many places, and with this many digits in all. */
    HELD_SCALE = DECIMAL_MAX_SCALE,
    HELD_DIGITS = 30,
    SHARE_SCALE = 6,
    KEPT_DECIMALS = 6, /* a query's numbers with more than this are rounded */
    BRIEF_BYTES = 120,
};

static sum_t power_of_ten(unsigned exponent)
{
    sum_t power = 1;

    while (exponent--)
        power *= 10;
    return power;
}

/* Halves go away from zero. */
static sum_t rescale(sum_t minor, unsigned from, unsigned to)
{
    if (to >= from)
        return minor * power_of_ten(to - from);
    sum_t unit = power_of_ten(from - to);

    return (minor + (minor < 0 ? -unit : unit) / 2) / unit;
}

/* False for what is no finite number, or too large. */
static bool parse_held(struct slice text, sum_t *out, bool *is_exact)
{
    bool is_negative = scan_sign(&text);
    struct slice whole = scan_while(&text, is_digit);
    struct slice part = scan_byte(&text, '.') ? scan_while(&text, is_digit) : SLICE("");
    int exponent = 0;

    if (scan_byte(&text, 'e') || scan_byte(&text, 'E')) {
        int sign = scan_sign(&text) ? -1 : 1;

        if (!scan_int(&text, 1, 4, &exponent))
            return false;
        exponent *= sign;
    }
    int64_t kept = (int64_t)whole.len + exponent + HELD_SCALE;

    if (text.len || !(whole.len + part.len) || kept > HELD_DIGITS)
        return false;
    *out = 0;
    *is_exact = true;
    for (size_t i = 0; i < whole.len + part.len || (int64_t)i < kept; i++) {
        struct slice rest = i < whole.len ? slice_skip(whole, i) : slice_skip(part, i - whole.len);
        int digit = rest.len ? rest.ptr[0] - '0' : 0;

        if ((int64_t)i < kept)
            *out = *out * 10 + digit;
        else
            *is_exact &= !digit;
    }
    *out = is_negative ? -*out : *out;
    return true;
}

static bool is_unscaled(const struct field *field)
{
    return field->type == FIELD_NUMBER && !field->has_scale;
}

/* 2026, 2026-03, 2026-03-01, 2026-Q1 and so on. */
static bool looks_dated(struct slice text)
{
    int year;

    if (!scan_int(&text, 4, 4, &year) || year < 1900 || year > 2199)
        return false;
    return !text.len || ((scan_byte(&text, '-') || scan_byte(&text, ' ')) && text.len &&
                         (is_digit(text.ptr[0]) || text.ptr[0] == 'Q' || text.ptr[0] == 'W'));
}

void survey_add(struct survey *survey, const struct field *field, const struct cell *cell)
{
    bool is_exact = false;
    sum_t minor;

    survey->has_negative |= cell->kind == CELL_INTEGER && cell->integer < 0;
    if (cell->kind != CELL_TEXT)
        return;
    if (!is_unscaled(field)) {
        *(!survey->has_other && looks_dated(cell->text) ? &survey->has_date : &survey->has_other) =
            true;
        return;
    }
    if (!parse_held(cell->text, &minor, &is_exact))
        return;
    survey->is_inexact |= !is_exact;
    survey->has_negative |= minor < 0;
    minor = minor < 0 ? -minor : minor;
    while (minor % power_of_ten(HELD_SCALE - survey->decimals))
        survey->decimals++;
    survey->largest = minor > survey->largest ? minor : survey->largest;
}

json_t *survey_to_json(const struct survey *survey)
{
    return json_pack("[bbbb i II]", survey->has_date, survey->has_other, survey->has_negative,
                     survey->is_inexact, (int)survey->decimals, (json_int_t)(survey->largest >> 64),
                     (json_int_t)survey->largest);
}

bool survey_from_json(json_t *value, struct survey *out)
{
    int has_date, has_other, has_negative, is_inexact, decimals;
    json_int_t high, low;

    if (json_unpack(value, "[bbbb i II]", &has_date, &has_other, &has_negative, &is_inexact,
                    &decimals, &high, &low) != 0 ||
        decimals < 0 || decimals > HELD_SCALE || high < 0)
        return false;
    *out = (struct survey){has_date,   has_other,          has_negative,
                           is_inexact, (unsigned)decimals, (sum_t)high << 64 | (uint64_t)low};
    return out->largest < power_of_ten(HELD_DIGITS);
}

/* Only the thousands separators hang on this. */
static bool names_an_id(const char *name)
{
    const char *word = name + strlen(name);

    while (word > name && isalpha((unsigned char)word[-1]))
        word--;
    for (const char *const *id = NAMES("id", "no", "nr", "number", "code", "ref", "reference",
                                       "key", "account", "year", "month", "period", "invoice");
         *id; id++)
        if (strcasecmp(word, *id) == 0)
            return true;
    return false;
}

static bool is_quantity(const struct report_table *layout, size_t index,
                        const struct column *column, const struct survey *survey)
{
    const struct display *display = column->display;

    if (!column_is_numeric(column) || display->format == FORMAT_PLAIN)
        return false;
    if (display->format != FORMAT_UNSTATED || display->has_decimals || display->currency)
        return true;
    if (column->field->type == FIELD_NUMBER)
        return !survey->is_inexact || (column->is_rounded && survey->largest);
    return columns_have(layout->view.totals, index) ||
           !(column->is_key || names_an_id(column->field->name));
}

/* The noise of floating point is rounded off, so that the largest value keeps four digits or more.
 */
static unsigned decimals_of(const struct column *column, const struct survey *survey)
{
    unsigned decimals = 2;

    if (column->display->has_decimals)
        return column->display->decimals;
    if (column->display->format == FORMAT_PERCENT)
        return 1;
    if (!is_unscaled(column->field))
        return column->scale;
    if (!column->is_rounded || survey->decimals <= KEPT_DECIMALS)
        return survey->decimals;
    while (decimals < HELD_SCALE && rescale(survey->largest, HELD_SCALE, decimals) < 1000)
        decimals++;
    return decimals;
}

static bool is_status(const struct output *output, size_t index)
{
    for (const struct rule *rule = output->rules; rule < output->rules + output->rule_count; rule++)
        if (rule->kind == RULE_RECONCILE && rule->reconcile.status == index)
            return true;
    return false;
}

struct column column_make(const struct report_table *layout, size_t index,
                          const struct survey *survey, struct texts *texts)
{
    const struct output *output = layout->output;
    const struct field *field = &output->schema.fields[index];
    const struct display *display = &layout->displays[index];
    struct slice title = slice_text(display->title ? display->title : field->title);
    AUTO_BUFFER struct buffer scratch = buffer_new(SPELL_MAX_BYTES);
    bool is_bare = output->name && slice_is(title, field->name);
    struct column column = {
        .label = texts_keep(texts, is_bare ? spell_name(title, &scratch) : title),
        .field = field,
        .display = display,
        .is_key = columns_have(output->schema.primary_key, index),
        .is_code = is_status(output, index),
        .is_dated = survey->has_date && !survey->has_other,
        .is_signed = survey->has_negative,
        .is_rounded = output->name && is_unscaled(field),
        .scale = is_unscaled(field) ? HELD_SCALE : field_scale(field),
    };

    column.is_quantity = is_quantity(layout, index, &column, survey);
    column.decimals = decimals_of(&column, survey);
    return column;
}

static const struct field integer_field = {.name = "", .type = FIELD_INTEGER};

struct column column_of_counts(const char *label)
{
    static const struct display display = {.format = FORMAT_NUMBER};

    return (struct column){label, &integer_field, &display, .is_quantity = true};
}

struct column column_of_shares(const char *label)
{
    static const struct display display = {.format = FORMAT_PERCENT};

    return (struct column){
        label, &integer_field, &display, .is_quantity = true, .scale = SHARE_SCALE, .decimals = 1};
}

struct column column_of_sums(struct column column, const char *label)
{
    column.label = label;
    column.is_quantity = true;
    column.is_key = false;
    return column;
}

static const struct category *category_of(const struct column *column, const struct cell *cell)
{
    if (!column->display->category_count || cell->kind == CELL_MISSING)
        return NULL;
    if (cell->kind == CELL_TEXT)
        return display_category(column->display, cell->text);
    struct decimal_text number = decimal_format(cell->integer, field_scale(column->field));
    const char *flag = cell->integer ? "true" : "false";

    return display_category(column->display,
                            slice_text(column->field->type == FIELD_BOOLEAN ? flag : number.text));
}

static size_t rank_of(const struct column *column, const struct cell *cell)
{
    const struct category *category = category_of(column, cell);

    return category ? category->rank : SIZE_MAX;
}

/* What is no number sorts before all that are. */
static double approximate(struct slice number)
{
    char text[400];
    double value = slice_to_text(number, text, sizeof text) ? strtod(text, NULL) : NAN;

    return isnan(value) ? -INFINITY : value;
}

int column_compare(const struct column *column, const struct cell *a, const struct cell *b)
{
    if (a->kind != b->kind)
        return cell_compare(a, b);
    if (column->display->is_ordered && rank_of(column, a) != rank_of(column, b))
        return rank_of(column, a) < rank_of(column, b) ? -1 : 1;
    if (a->kind == CELL_TEXT && is_unscaled(column->field)) {
        double left = approximate(a->text), right = approximate(b->text);

        if (left != right)
            return left < right ? -1 : 1;
    }
    return cell_compare(a, b);
}

/* A long double holds every 64-bit integer. What is no number is smaller than all that are. */
static long double size_of(const struct cell *cell)
{
    if (cell->kind == CELL_INTEGER)
        return fabsl((long double)cell->integer);
    struct slice digits = cell->text;

    scan_sign(&digits);
    return approximate(digits);
}

int column_compare_sizes(const struct column *column, const struct cell *a, const struct cell *b)
{
    if (a->kind != b->kind || a->kind == CELL_MISSING || !column_is_numeric(column))
        return column_compare(column, a, b);
    long double left = size_of(a), right = size_of(b);

    return (left > right) - (left < right);
}

struct value value_of(const struct column *column, const struct cell *cell)
{
    struct value value = {VALUE_CELL, *cell, cell->integer};
    bool is_exact;

    if (cell->kind == CELL_MISSING)
        return (struct value){0};
    if (column_is_numeric(column) &&
        (cell->kind == CELL_INTEGER || parse_held(cell->text, &value.minor, &is_exact)))
        value.kind = VALUE_NUMBER;
    return value;
}

struct value value_label(const char *text)
{
    return (struct value){.kind = VALUE_LABEL, .cell = {CELL_TEXT, 0, slice_text(text)}};
}

struct value value_share(const struct value *part, const struct value *whole)
{
    sum_t scaled;

    if (part->kind != VALUE_NUMBER || whole->kind != VALUE_NUMBER || !whole->minor ||
        __builtin_mul_overflow(part->minor, power_of_ten(SHARE_SCALE), &scaled))
        return (struct value){0};
    return value_number(scaled / whole->minor);
}

void value_add(struct value *sum, const struct value *addend)
{
    if (addend->kind == VALUE_EMPTY || sum->kind == VALUE_LABEL)
        return;
    *sum = addend->kind == VALUE_NUMBER ? value_number(sum->minor + addend->minor)
                                        : value_label("(no sum)");
}

sum_t value_at_full_scale(const struct column *column, const struct value *value)
{
    return rescale(value->minor, column->scale, HELD_SCALE);
}

double value_double(const struct column *column, const struct value *value)
{
    return (double)((long double)value->minor / (long double)power_of_ten(column->scale));
}

bool value_is_labelled(const struct column *column, const struct value *value)
{
    const struct category *category = category_of(column, &value->cell);

    return value->kind != VALUE_LABEL && category && category->label;
}

static struct slice spell_number(const struct column *column, const struct value *value,
                                 struct buffer *scratch)
{
    const char *currency = column->display->currency ? column->display->currency : "";
    bool is_percent = column->display->format == FORMAT_PERCENT;
    unsigned places = column->decimals + (is_percent ? 2 : 0);
    unsigned held = places < column->scale ? places : column->scale;
    sum_t rounded = rescale(value->minor, column->scale, held), shown;

    if (__builtin_mul_overflow(rounded < 0 ? -rounded : rounded, power_of_ten(places - held),
                               &shown))
        return SLICE("(too large)");
    scratch->len = 0;
    if (rounded < 0)
        buffer_add_byte(scratch, '-');
    buffer_add_text(scratch, currency);
    if (isupper((unsigned char)currency[0]))
        buffer_add_text(scratch, "\u00a0");
    buffer_add_text(scratch, spell_sum(shown, column->decimals).text);
    if (is_percent)
        buffer_add_byte(scratch, '%');
    return buffer_slice(scratch);
}

struct slice value_spell(const struct column *column, const struct value *value,
                         struct buffer *scratch)
{
    if (value->kind == VALUE_LABEL)
        return value->cell.text;
    if (value_is_labelled(column, value))
        return spell_text(slice_text(category_of(column, &value->cell)->label), LINE_ENDS_LF,
                          scratch);
    if (value->kind == VALUE_NUMBER && (column->is_quantity || value->cell.kind == CELL_MISSING))
        return spell_number(column, value, scratch);
    if (column->is_code && value->cell.kind == CELL_TEXT)
        return spell_name(value->cell.text, scratch);
    return spell_cell(column->field, &value->cell, LINE_ENDS_LF, scratch);
}

const char *value_brief(const struct column *column, const struct value *value, struct texts *texts)
{
    AUTO_BUFFER struct buffer scratch = buffer_new(SPELL_MAX_BYTES);
    struct slice text = value_spell(column, value, &scratch);
    struct slice head = utf8_head(text, BRIEF_BYTES);

    texts->failed |= scratch.failed;
    if (!text.len)
        return "(empty)";
    return texts_format(texts, "%.*s%s", SLICE_ARGS(head), head.len < text.len ? "…" : "");
}
