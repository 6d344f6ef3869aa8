#include "validators/synthetic/example.h"

#include <float.h>

#include "common/base/scan.h"
#include "common/policy/resolve.h"

enum { ID_MIN_DIGITS = 3, YEAR_DIGITS = 4, DATE_DIGITS = 8 };

static json_t *as_text(json_t *value)
{
    if (json_is_integer(value))
        return json_sprintf("%" JSON_INTEGER_FORMAT, json_integer_value(value));
    return json_is_real(value) ? json_sprintf("%.*g", DBL_DIG, json_real_value(value))
                               : json_incref(value);
}

static json_t *written_example(const struct policy *policy, const struct input *input,
                               size_t column)
{
    const json_t *schema =
        input_written_schema(json_object_get(policy->document, "inputs"), input->name);
    const json_t *fields = json_object_get(schema, "fields");

    return json_object_get(json_array_get(fields, column), "example");
}

json_t *examples_of(const struct policy *policy, const struct input *input, size_t column)
{
    const struct field *field = &input->schema.fields[column];
    json_t *written = written_example(policy, input, column), *texts = json_array();

    for (const struct input *other = policy->inputs;
         !written && other < policy->inputs + policy->input_count; other++) {
        size_t at = schema_find(&other->schema, field->name);

        if (at != NO_COLUMN && other->schema.fields[at].type == field->type &&
            !other->schema.fields[at].never_release)
            written = written_example(policy, other, at);
    }
    for (size_t i = 0; i < (json_is_array(written) ? json_array_size(written) : 1); i++) {
        json_t *value = json_is_array(written) ? json_array_get(written, i) : written;

        if ((json_is_string(value) || json_is_number(value)) &&
            json_array_append_new(texts, as_text(value)) != 0)
            json_release(&texts);
    }
    return texts;
}

/* Days, months, years and 20260331 stay, so that a date in a text is still one. */
static bool looks_like_id(struct slice digits)
{
    bool has_century =
        slice_starts_with(digits, SLICE("19")) || slice_starts_with(digits, SLICE("20"));

    return digits.len >= ID_MIN_DIGITS &&
           !(has_century && (digits.len == YEAR_DIGITS || digits.len == DATE_DIGITS));
}

/* It keeps its width, and so its leading zeros. */
static void add_step(struct slice digits, uint64_t step, struct buffer *out)
{
    uint8_t *sum = buffer_extend(out, digits.len);

    for (size_t i = digits.len; sum && i--; step /= 10) {
        step += (uint64_t)(digits.ptr[i] - '0');
        sum[i] = (uint8_t)('0' + step % 10);
    }
}

static bool is_no_digit(uint8_t byte)
{
    return !is_digit(byte);
}

static bool vary(const char *text, uint64_t step, bool takes_any, struct buffer *out)
{
    bool has_changed = false;

    buffer_clear(out);
    for (struct slice rest = slice_text(text); rest.len;) {
        buffer_add(out, scan_while(&rest, is_no_digit));
        struct slice digits = scan_while(&rest, is_digit);
        bool changes = digits.len && (takes_any || looks_like_id(digits));

        add_step(digits, changes ? step : 0, out);
        has_changed |= changes;
    }
    return has_changed;
}

bool example_vary(const char *text, uint64_t step, bool must_change, struct buffer *out)
{
    return vary(text, step, false, out) || (must_change && vary(text, step, true, out));
}
