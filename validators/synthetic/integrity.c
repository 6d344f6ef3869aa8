#include "validators/synthetic/integrity.h"

static json_t *table_of(const struct policy *policy, json_t *tables, const struct input *input)
{
    return json_array_get(tables, (size_t)(input - policy->inputs));
}

/* Several rows refer to each target, and some targets have none. */
static bool link_rows(json_t *rows, const struct foreign_key *key, const json_t *targets)
{
    size_t i;
    json_t *row;

    json_array_foreach (rows, i, row) {
        const json_t *target = json_array_get(targets, i % 3 == 2 ? i - 2 : i);

        for (size_t j = 0; target && j < key->columns.count; j++)
            if (json_array_set(row, key->columns.at[j],
                               json_array_get(target, key->referred.at[j])) != 0)
                return false;
    }
    return true;
}

/* A round for each input lets values travel down the longest chain of references. */
bool integrity_link(const struct policy *policy, json_t *tables, struct error *err)
{
    for (size_t turn = 0; turn < policy->input_count * policy->input_count; turn++) {
        const struct input *input = &policy->inputs[turn % policy->input_count];

        for (size_t i = 0; i < input->schema.foreign_key_count; i++) {
            const struct foreign_key *key = &input->schema.foreign_keys[i];

            if (key->input && !link_rows(table_of(policy, tables, input), key,
                                         table_of(policy, tables, key->input)))
                return fail_memory(err);
        }
    }
    return true;
}

static const char *spell_key(const json_t *row, struct columns key, struct buffer *text)
{
    buffer_clear(text);
    for (size_t i = 0; i < key.count; i++) {
        buffer_add_text(text, json_string_value(json_array_get(row, key.at[i])));
        buffer_add_byte(text, '\n');
    }
    return buffer_text(text);
}

bool integrity_drop_repeats(json_t *rows, struct columns key, struct error *err)
{
    AUTO_BUFFER struct buffer text = buffer_new(MIB);
    AUTO_JSON json_t *seen = json_object();

    for (size_t i = 0; key.count && i < json_array_size(rows);) {
        const char *spelt = spell_key(json_array_get(rows, i), key, &text);

        if (json_object_get(seen, spelt))
            json_array_remove(rows, i);
        else if (i++, !json_put(seen, spelt, json_true(), err))
            return false;
    }
    return true;
}

static bool drop_dangling(json_t *rows, const struct foreign_key *key, const json_t *targets,
                          struct error *err)
{
    AUTO_BUFFER struct buffer text = buffer_new(MIB);
    AUTO_JSON json_t *known = json_object();

    for (size_t i = 0; i < json_array_size(targets); i++)
        if (!json_put(known, spell_key(json_array_get(targets, i), key->referred, &text),
                      json_true(), err))
            return false;
    for (size_t i = json_array_size(rows); i--;)
        if (!json_object_get(known, spell_key(json_array_get(rows, i), key->columns, &text)))
            json_array_remove(rows, i);
    return true;
}

static bool enforce_table(const struct policy *policy, json_t *tables, const struct input *input,
                          struct error *err)
{
    const struct schema *schema = &input->schema;
    json_t *rows = table_of(policy, tables, input);

    for (size_t i = 0; i < schema->field_count; i++)
        if (schema->fields[i].constraints.unique &&
            !integrity_drop_repeats(rows, (struct columns){&i, 1}, err))
            return false;
    for (size_t i = 0; i < schema->unique_key_count; i++)
        if (!integrity_drop_repeats(rows, schema->unique_keys[i], err))
            return false;
    for (size_t i = 0; i < schema->foreign_key_count; i++) {
        const struct foreign_key *key = &schema->foreign_keys[i];

        if (key->input && !drop_dangling(rows, key, table_of(policy, tables, key->input), err))
            return false;
    }
    return integrity_drop_repeats(rows, schema->primary_key, err);
}

bool integrity_enforce(const struct policy *policy, json_t *tables, struct error *err)
{
    for (bool has_dropped = true; has_dropped;) {
        has_dropped = false;
        for (size_t i = 0; i < policy->input_count; i++) {
            size_t before = json_array_size(json_array_get(tables, i));

            if (!enforce_table(policy, tables, &policy->inputs[i], err))
                return false;
            has_dropped |= json_array_size(json_array_get(tables, i)) < before;
        }
    }
    return true;
}
