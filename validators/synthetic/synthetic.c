#include "validators/synthetic/synthetic.h"

#include <sys/param.h>

#include "validators/synthetic/example.h"
#include "validators/synthetic/integrity.h"
#include "validators/synthetic/roles.h"
#include "validators/synthetic/value.h"

/* Rows come in four full groups, the last ruled by one amount, and then two groups of one row. */
enum { FULL_GROUPS = 4, LONE_ROWS = 2, MIN_GROUP_ROWS = 12, MAX_GROUP_ROWS = 1200 };
/* Of every six rows, one differs between the inputs and one is missing from one of them. Both are
 * even, as the awkward ids are. */
enum { CYCLE = 6, DIFFERS_AT = 0, ABSENT_AT = 2, TOLERATED_AT = 5 };
enum { REPEATED_IN_ALL = 7, REPEATED_IN_FIRST = 9, EMPTY_EVERY = 11, PLAIN_VALUES = 7 };
enum { AMOUNT_RANGE = 500000, COUNT_RANGE = 200, RULING_FACTOR = 50 };
/* No policy may make the exports large or slow. A byte of a cell costs one. */
enum { MAX_EFFORT = 64 * MIB, CELL_EFFORT = 32 };

/* Zero, a refund, and amounts that binary floating point cannot hold. */
static const int64_t awkward_amounts[] = {110, 150000, 0, -4510, 10, 20, 30, 1999, -1, 115};

struct plan {
    const struct policy *policy;
    struct roles roles;
    size_t group_rows, rows;
    int64_t *effort;
};

static uint64_t scatter(const char *name, size_t row)
{
    uint64_t hash = row + 1;

    for (; *name; name++)
        hash = (hash ^ (uint8_t)*name) * UINT64_C(0x9E3779B97F4A7C15);
    return hash >> 24;
}

static int64_t amount_for(const struct plan *plan, const struct field *field, size_t row)
{
    int64_t range = field->type == FIELD_INTEGER ? COUNT_RANGE : AMOUNT_RANGE;

    if (row == (FULL_GROUPS - 1) * plan->group_rows + 1 && plan->roles.group_size)
        return range * RULING_FACTOR * (int64_t)plan->group_rows;
    return row < COUNT(awkward_amounts) && field->type != FIELD_INTEGER
               ? awkward_amounts[row]
               : (int64_t)(scatter(field->name, row) % (uint64_t)range);
}

static struct wish plain_wish(const struct plan *plan, const struct field *field,
                              const json_t *examples, size_t input, size_t row)
{
    int64_t tolerance = MIN(json_get_int(plan->roles.tolerances, field->name), INT32_MAX);
    bool resembles = json_array_size(examples);
    struct wish wish = {resembles ? row : scatter(field->name, row) % PLAIN_VALUES, false,
                        amount_for(plan, field, row), examples, plan->effort};

    if (input && row % CYCLE == DIFFERS_AT) {
        wish.ordinal += !resembles;
        wish.minor += (tolerance + 1 + (int64_t)(row * row)) * (row / CYCLE % 2 ? -1 : 1);
    } else if (input && row % CYCLE == TOLERATED_AT) {
        wish.minor += tolerance;
    }
    return wish;
}

/* The namesake whose constraints say most, so that its values suit the others too. */
static const struct field *model_for(const struct policy *policy, const struct field *field)
{
    for (size_t i = 0; i < policy->input_count; i++) {
        const struct schema *schema = &policy->inputs[i].schema;
        size_t at = schema_find(schema, field->name);

        if (!field->constraints.pattern && !field->constraints.choices && at != NO_COLUMN &&
            field->type == FIELD_STRING && schema->fields[at].type == FIELD_STRING &&
            (schema->fields[at].constraints.pattern || schema->fields[at].constraints.choices))
            return &schema->fields[at];
    }
    return field;
}

static json_t *make_cell(const struct plan *plan, const struct field *field, const json_t *examples,
                         size_t input, size_t row)
{
    size_t full = FULL_GROUPS * plan->group_rows;
    const uint64_t ordinals[] = {
        [COLUMN_CONTRIBUTOR] = row * 3 / 4,
        [COLUMN_GROUP] = row < full ? row / plan->group_rows : FULL_GROUPS + row - full,
        [COLUMN_KEY_PART] = row / 2,
        [COLUMN_KEY] = row,
    };
    int64_t role = json_get_int(plan->roles.by_name, field->name);
    bool is_given = row < json_array_size(examples); /* lists of one length are whole rows */

    if (role != COLUMN_PLAIN)
        return value_make(field, &(struct wish){is_given ? row : ordinals[role], true, 0, examples,
                                                plan->effort});
    /* Each column in rows of its own: so that a row keeps its other values. */
    if (!is_given && !field->constraints.required && field->missing_values[0] &&
        row >= EMPTY_EVERY && (row + scatter(field->name, 0)) % EMPTY_EVERY == 0)
        return json_string(field->missing_values[0]);
    struct wish wish = plain_wish(plan, field, examples, input, row);

    return value_make(field, &wish);
}

static json_t *make_table(const struct plan *plan, size_t input)
{
    const struct schema *schema = &plan->policy->inputs[input].schema;
    AUTO_JSON json_t *rows = json_array();

    for (size_t row = 0; row < plan->rows; row++)
        if (json_array_append_new(rows, json_array()) != 0)
            return NULL;
    for (size_t column = 0; column < schema->field_count; column++) {
        struct field field = *model_for(plan->policy, &schema->fields[column]);
        AUTO_JSON json_t *examples =
            examples_of(plan->policy, &plan->policy->inputs[input], column);

        if (!examples)
            return NULL;
        field.constraints.required = schema->fields[column].constraints.required;
        field.missing_values = schema->fields[column].missing_values;
        for (size_t row = 0; row < plan->rows; row++) {
            json_t *cell = make_cell(plan, &field, examples, input, row);

            *plan->effort -= CELL_EFFORT + (int64_t)json_string_length(cell);
            if (json_array_append_new(json_array_get(rows, row), cell) != 0 || *plan->effort < 0)
                return NULL;
        }
    }
    return TAKE(rows);
}

/* Takes out this input's share of the missing rows, repeats a key or two, and turns every other
 * input upside down, so that nothing matches by its position. */
static bool roughen(const struct plan *plan, size_t index, json_t *tables, struct error *err)
{
    const struct input *input = &plan->policy->inputs[index];
    size_t inputs = plan->policy->input_count;
    json_t *all = json_array_get(tables, index);
    AUTO_JSON json_t *repeats = json_pack("[O O*]", json_array_get(all, REPEATED_IN_ALL),
                                          index ? NULL : json_array_get(all, REPEATED_IN_FIRST));
    AUTO_JSON json_t *rows = json_array();

    for (size_t row = 0; row < plan->rows; row++)
        if (!(inputs > 1 && row % CYCLE == ABSENT_AT && row / CYCLE % inputs == index) &&
            json_array_insert(rows, index % 2 ? 0 : json_array_size(rows),
                              json_array_get(all, row)) != 0)
            return fail_memory(err);
    if (!integrity_drop_repeats(rows, input->key, err))
        return false;
    return ((!key_may_repeat(plan->policy, input) || json_array_extend(rows, repeats) == 0) &&
            json_array_set(tables, index, rows) == 0) ||
           fail_memory(err);
}

static void add_cell(struct buffer *out, size_t column, const char *text)
{
    buffer_add_text(out, column ? ",\"" : "\"");
    for (; *text; text++) {
        if (*text == '"')
            buffer_add_byte(out, '"');
        buffer_add_byte(out, (uint8_t)*text);
    }
    buffer_add_byte(out, '"');
}

/* Foreign keys have copied cells since they were paid for, so the bytes are counted again. */
static json_t *as_csv(const struct schema *schema, const json_t *rows, int64_t *effort)
{
    AUTO_BUFFER struct buffer text = buffer_new((size_t)*effort);

    for (size_t line = 0; line <= json_array_size(rows) && !text.failed; line++) {
        for (size_t column = 0; column < schema->field_count; column++)
            add_cell(&text, column,
                     line
                         ? json_string_value(json_array_get(json_array_get(rows, line - 1), column))
                         : schema->names[column]);
        buffer_add_text(&text, line ? "," ROW_MARK "\n" : ",mark\n");
    }
    *effort = text.failed ? -1 : *effort - (int64_t)text.len;
    return text.failed ? NULL : json_string(buffer_text(&text));
}

static bool make_tables(const struct plan *plan, json_t *tables, struct error *err)
{
    const struct policy *policy = plan->policy;

    for (size_t i = 0; i < policy->input_count; i++)
        if (!json_push(tables, make_table(plan, i), err))
            return false;
    if (!integrity_link(policy, tables, err))
        return false;
    for (size_t i = 0; i < policy->input_count; i++)
        if (!roughen(plan, i, tables, err))
            return false;
    return integrity_enforce(policy, tables, err);
}

static bool make_exports(const struct plan *plan, json_t *exports, struct error *err)
{
    const struct policy *policy = plan->policy;
    AUTO_JSON json_t *tables = json_array();

    if (!make_tables(plan, tables, err))
        return false;
    for (size_t i = 0; i < policy->input_count; i++)
        if (!json_push(exports,
                       as_csv(&policy->inputs[i].schema, json_array_get(tables, i), plan->effort),
                       err))
            return false;
    return true;
}

bool synthetic_exports(const struct policy *policy, json_t **out, struct error *err)
{
    AUTO(roles_free) struct roles roles = {0};
    AUTO_JSON json_t *exports = json_array();
    int64_t effort = MAX_EFFORT;

    if (!roles_find(policy, &roles, err))
        return false;
    size_t group_rows = MAX(MIN_GROUP_ROWS, 2 * MIN(roles.group_size, MAX_GROUP_ROWS / 2));
    struct plan plan = {policy, roles, group_rows, FULL_GROUPS * group_rows + LONE_ROWS, &effort};

    if (make_exports(&plan, exports, err)) {
        *out = TAKE(exports);
        return true;
    }
    return effort < 0 && fail_as(err, ERROR_CONFLICT,
                                 "its inputs have too many columns, or values that must be too "
                                 "long. Submit the job without a rehearsal");
}
