#include "validators/table/guess.h"

#include <math.h>

#include "common/base/decimal.h"
#include "validators/table/number.h"
#include "validators/table/spelling.h"

enum { LONGEST_COUNT = 12, SHORTEST_PHONE = 9, HOPELESS_MISFITS = 20 };
enum { EXACT_DIGITS = 18, FLOAT_DIGITS = 15, MONEY_SCALE = 6 };

static const enum field_type candidates[GUESS_TYPES] = {FIELD_NUMBER, FIELD_BOOLEAN, FIELD_DATE,
                                                        FIELD_DATETIME, FIELD_TIME};

/* The first few are only ever written by programs. The rest can be a text's own: NA is Namibia. */
enum { MACHINE_WORDS = 6 };
static const char *const null_words[] = {
    "NULL", "null", "\\N",  "#N/A", "<NA>", "NaN", "NA", "N/A",    "n/a",    "na", "n.a.", "nan",
    "NaT",  "None", "none", "Null", "nil",  "-",   "--", "\u2013", "\u2014", ".",  "..",   "?",
};

static uint32_t null_word_bit(struct slice text)
{
    for (size_t i = 0; i < COUNT(null_words) && text.len <= 4 && !is_digit(text.ptr[0]); i++)
        if (slice_is(text, null_words[i]))
            return UINT32_C(1) << i;
    return 0;
}

bool guess_is_null_word(struct slice text)
{
    return !text.len || null_word_bit(text);
}

enum field_type guess_kind(struct slice text)
{
    struct readings readings;

    for (const enum field_type *type = (enum field_type[]){FIELD_NUMBER, FIELD_DATE, FIELD_STRING};
         text.len && *type != FIELD_STRING; type++) {
        respell(&(struct field){.type = *type}, text, ALL_READINGS, &readings);
        if (readings.valid)
            return *type;
    }
    return FIELD_STRING;
}

bool guess_open(struct guess *guess, struct arena *arena, struct error *err)
{
    bool has_format = false;

    for (size_t i = 0; i < GUESS_TYPES; i++) {
        struct attempt *attempt = &guess->attempts[i];

        attempt->field = guess->given;
        attempt->field.type = candidates[i];
        attempt->field.constraints.max_length = UINT64_MAX;
        if (candidates[i] != FIELD_NUMBER)
            attempt->field.decimal_char = attempt->field.group_char = NULL;
        if (candidates[i] == FIELD_DATE && !attempt->field.format)
            attempt->field.format = guess->date_format;
        attempt->inference = inference_begin(&attempt->field, ALL_READINGS);
        attempt->is_ruled_out = !column_open(&attempt->field, arena, &attempt->column, err);
        has_format |= !attempt->is_ruled_out;
        if (attempt->is_ruled_out && !guess->given.format)
            return false;
    }
    return has_format;
}

void guess_free(struct guess *guess)
{
    for (size_t i = 0; i < GUESS_TYPES; i++)
        column_free(&guess->attempts[i].column);
}

/* What a number would damage: 00417, 01.10, a card's sixteen digits, +441865249811 or 12E345. */
static bool is_identifier(struct slice text)
{
    bool has_plus = scan_byte(&text, '+');
    struct slice digits = scan_while(&text, is_digit);

    if (digits.len > 1 && digits.ptr[0] == '0')
        return true;
    if (digits.len && (scan_byte(&text, 'E') || scan_byte(&text, 'e')))
        return text.len && is_digit(text.ptr[0]);
    return !text.len && digits.len > (has_plus ? SHORTEST_PHONE : LONGEST_COUNT);
}

/* A program that added in binary writes 0.30000000000000004 for 0.3. */
static size_t decimals_meant(struct slice text, const struct number *number)
{
    int64_t written = (int64_t)number->fraction.len - number->exponent;

    if (number->whole.len + number->fraction.len < FLOAT_DIGITS || written <= MONEY_SCALE)
        return written > 0 ? (size_t)written : 0;
    double value = fabs(number_approximate(text));

    for (size_t scale = 0; scale <= MONEY_SCALE; scale++) {
        if (fabs(value - round(value)) <= fmin(1e-4, value * 1e-11))
            return scale;
        value *= 10;
    }
    return (size_t)written;
}

static void measure(struct extent *extent, struct slice text)
{
    struct number number;

    if (!number_scan(text, &number))
        return;
    size_t scale = decimals_meant(text, &number);
    size_t whole = number.whole.len + (size_t)(number.exponent > 0 ? number.exponent : 0);

    extent->has_point |= number.fraction.len || number.exponent;
    extent->scale = scale > extent->scale ? scale : extent->scale;
    extent->whole = whole > extent->whole ? whole : extent->whole;
}

static void measure_readings(struct guess *guess, struct slice text, bool native)
{
    const struct attempt *attempt = &guess->attempts[0];
    struct spelling spelling;

    for (unsigned i = 0; i < COUNT(guess->extents); i++) {
        unsigned reading = i ? READING_COMMA : READING_POINT;

        if (native)
            measure(&guess->extents[i], text);
        else if (attempt->inference.open & reading &&
                 respell_amount(&attempt->field, text, reading, &spelling))
            measure(&guess->extents[i], spelling_text(&spelling));
    }
}

static bool could_be_label(struct slice text)
{
    bool has_digit = false, has_letter = false;

    for (size_t i = 0; i < text.len; i++) {
        has_digit |= is_digit(text.ptr[i]);
        has_letter |= is_letter(text.ptr[i]) || text.ptr[i] > INT8_MAX;
    }
    return !has_digit || (has_letter && memchr(text.ptr, ' ', text.len));
}

static void try_value(struct attempt *attempt, const struct record *record, size_t at,
                      struct slice text, bool is_first)
{
    struct cell cell;
    enum cause cause = inference_read(&attempt->inference, &attempt->column, text,
                                      record_is_native(record, at), record->line, &cell);

    if (!cause)
        attempt->fits++;
    else if (cause == CAUSE_TYPE && is_first && could_be_label(text))
        attempt->labels++;
    else
        tally_add(&attempt->misfits, record->line, SLICE(""));
    /* A column of F may be one of sexes, and a date must not lose its time. */
    attempt->is_ruled_out =
        (attempt->field.type == FIELD_BOOLEAN && text.len == 1) ||
        attempt->inference.habits & HABIT_TIME_DROPPED ||
        attempt->misfits.count + attempt->labels > HOPELESS_MISFITS + 2 * attempt->fits;
}

struct slice guess_add(struct guess *guess, const struct record *record, size_t at, bool is_first)
{
    struct attempt *number = &guess->attempts[0];
    struct slice text = inference_unwrap(&number->inference, record_cell(record, at));

    if (!text.len || value_is_among(text, guess->given.missing_values))
        return SLICE("");
    uint32_t word = guess->is_strict ? 0 : null_word_bit(text);

    guess->null_words |= word;
    if (word)
        return text;
    guess->values++;
    guess->has_identifier = guess->has_identifier || is_identifier(text);
    for (struct attempt *attempt = number; attempt < number + GUESS_TYPES; attempt++)
        if (!attempt->is_ruled_out)
            try_value(attempt, record, at, text, is_first);
    if (!number->is_ruled_out)
        measure_readings(guess, text, record_is_native(record, at));
    return text;
}

/* A scale leaves room to add the column up in 64 bits. Without one, a number keeps its digits. */
static void choose_scale(const struct guess *guess, bool may_be_integer, struct conclusion *out)
{
    const struct inference *inference = &guess->attempts[0].inference;
    const struct extent *extent = &guess->extents[inference->open == READING_COMMA];
    size_t room = extent->scale > MONEY_SCALE ? FLOAT_DIGITS : EXACT_DIGITS;

    if (extent->scale > DECIMAL_MAX_SCALE || extent->whole + extent->scale > room)
        return;
    if (!extent->has_point && !inference->ambiguous.count && may_be_integer) {
        out->type = FIELD_INTEGER;
        return;
    }
    out->has_scale = extent->has_point || !inference->ambiguous.count;
    out->scale = (unsigned)extent->scale;
}

/* A value that had two readings has one, once later values have left the column only that. */
static bool is_settled(struct attempt *attempt)
{
    struct inference *inference = &attempt->inference;

    if (!(inference->open & (inference->open - 1)))
        inference->ambiguous = (struct tally){0};
    return inference_settle(inference, &attempt->column);
}

struct conclusion guess_conclude(struct guess *guess, int wanted)
{
    struct conclusion out = {.type = wanted < 0 ? FIELD_STRING : (enum field_type)wanted};

    for (size_t i = 0; i < GUESS_TYPES && wanted < 0 && out.type == FIELD_STRING; i++) {
        struct attempt *attempt = &guess->attempts[i];

        if (attempt->is_ruled_out || attempt->fits == 0 ||
            attempt->fits < attempt->labels + attempt->misfits.count ||
            (candidates[i] == FIELD_NUMBER && guess->has_identifier))
            continue;
        if (attempt->misfits.count || !(is_settled(attempt) || guess->is_strict)) {
            out.doubt = out.doubt ? out.doubt : attempt;
            continue;
        }
        out = (struct conclusion){.type = candidates[i], .is_tentative = attempt->labels > 0};
    }
    if (out.type == FIELD_NUMBER)
        choose_scale(guess, wanted < 0, &out);
    return out;
}

static uint32_t words_for_missing(const struct guess *guess, enum field_type type)
{
    bool is_text = type == FIELD_STRING && guess->values;

    return guess->null_words & (is_text ? (1U << MACHINE_WORDS) - 1 : UINT32_MAX);
}

json_t *guess_missing_values(const struct guess *guess, enum field_type type)
{
    json_t *words = json_array();

    for (size_t i = 0; i < COUNT(null_words); i++)
        if (words_for_missing(guess, type) >> i & 1 &&
            json_array_append_new(words, json_string(null_words[i])) != 0)
            json_release(&words);
    return words;
}

static void offer_readings(const struct attempt *doubt, const char *name,
                           const struct findings *findings)
{
    const char *pattern = json_get_text(json_array_get(doubt->column.readings, 0), "value");

    if (doubt->field.type == FIELD_NUMBER)
        reply_notice(findings->reply, findings->file,
                     "%s is left as text, since its numbers can be read in two ways. Set "
                     "`decimalChar` to a point or a comma.",
                     name);
    else
        reply_notice(findings->reply, findings->file,
                     "%s is left as text, since its dates can be read in two ways. Set %s%s%s.",
                     name,
                     doubt->field.type == FIELD_DATE ? "`dateFormat`" : "the column's `format`",
                     pattern ? ", such as " : "", pattern ? pattern : "");
    reply_offer(findings->reply, doubt->column.readings);
}

static void explain_doubt(const struct attempt *doubt, const char *name,
                          const struct findings *findings)
{
    if (doubt->misfits.count)
        reply_notice(findings->reply, findings->file,
                     "%s is left as text, since not every value is a %s like the rest: %s. If "
                     "those stand for no value, set the column's `missingValues`.",
                     name, field_type_names[doubt->field.type], tally_cases(&doubt->misfits).text);
    else if (!doubt->inference.ambiguous.count)
        reply_notice(findings->reply, findings->file,
                     "%s is left as text, since it does not show whether CR or DR is negative. Set "
                     "the column's `format` to " FORMAT_CREDIT_NEGATIVE " or " FORMAT_DEBIT_NEGATIVE
                     ".",
                     name);
    else
        offer_readings(doubt, name, findings);
}

void guess_explain(const struct guess *guess, const struct conclusion *conclusion, const char *name,
                   const struct findings *findings)
{
    uint32_t missing = words_for_missing(guess, conclusion->type);

    if (conclusion->doubt)
        explain_doubt(conclusion->doubt, name, findings);
    else if (missing != guess->null_words)
        reply_notice(findings->reply, findings->file,
                     "In %s, words such as NA are kept as text. If they stand for no value, set "
                     "the column's `missingValues`.",
                     name);
    if (missing)
        reply_notice(findings->reply, findings->file,
                     "In %s, words such as NA and null are read as no value.", name);
}
