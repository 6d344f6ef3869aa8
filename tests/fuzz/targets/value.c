/* Numbers, dates and the other types of a cell, strictly and as people write them. The input is one
 * cell. A canonical spelling reads back as itself, and the fast number path agrees with the general
 * one. */
#include "validators/table/value.h"

#include "common/base/decimal.h"
#include "common/base/units.h"
#include "common/base/utf8.h"
#include "tests/fuzz/support/fuzz.h"
#include "validators/table/number.h"
#include "validators/table/spelling.h"

static void check_value(const struct field *field, struct slice text)
{
    AUTO_BUFFER struct buffer scratch = buffer_new(MIB);
    AUTO_BUFFER struct buffer scratch_again = buffer_new(MIB);
    struct field plain = {
        .type = field->type, .has_scale = field->has_scale, .scale = field->scale};
    struct decimal_text digits;
    struct cell cell, again;

    if (value_read(field, text, &scratch, &cell) != CAUSE_NONE)
        return;
    HOLDS(cell.kind == field_cell_kind(field));
    if (cell.kind == CELL_INTEGER)
        digits = decimal_format(cell.integer, value_scale(field));
    text = cell.kind == CELL_INTEGER ? slice_text(digits.text) : cell.text;
    struct error which;

    error_set(&which, ERROR_INTERNAL, "%s: %.*s", field->name, SLICE_ARGS(text));
    SUCCEEDS(value_read(&plain, text, &scratch_again, &again) == CAUSE_NONE, which);
    SUCCEEDS(cell_equal(&cell, &again), which);
    SUCCEEDS(!value_is_ordered(field->type) || value_compare(field, &cell, &again) == 0, which);
}

static void check_numbers(struct slice text, unsigned scale)
{
    struct number number;
    int64_t fast, general;

    if (number_read_plain(text, '.', scale, &fast) || decimal_parse(text, scale, &fast))
        HOLDS(number_scan(text, &number) &&
              (number_to_minor(&number, scale, &general) == CAUSE_NONE ? fast == general
                                                                       : fast == INT64_MIN));
}

static void check_units(struct slice text, enum unit unit)
{
    uint64_t value, again;

    if (!units_parse(unit, text, &value))
        return;
    struct quantity written = units_format(unit, value);

    HOLDS(units_parse(unit, slice_text(written.text), &again) && again == value);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static struct policy policy;
    struct slice text = slice_of(data, size);

    for (enum unit unit = UNIT_COUNT; unit <= UNIT_MILLISECONDS; unit++)
        check_units(text, unit);
    if (!utf8_valid(text) || memchr(data, 0, size))
        return 0; /* no reader hands on such a cell */
    check_numbers(text, (unsigned)size % (DECIMAL_MAX_SCALE + 1));
    fuzz_policy("values.yaml", &policy);
    for (size_t i = 0; i < policy.inputs->schema.field_count; i++) {
        const struct field *field = &policy.inputs->schema.fields[i];
        struct readings readings;

        check_value(field, text);
        if (!value_is_numeric(field->type) && !value_is_calendar(field->type))
            continue;
        respell(field, text, ALL_READINGS, &readings);
        if (readings.valid)
            check_value(field, spelling_text(&readings.first));
    }
    return 0;
}
