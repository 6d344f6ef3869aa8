#include "validators/table/table.h"

#include <inttypes.h>

static bool add_key(struct table *table, struct columns columns, struct error *err)
{
    for (size_t i = 0; i < table->key_count; i++) {
        struct columns known = table->keys[i].seen.columns;

        if (slice_equal(slice_of(known.at, known.count * sizeof *known.at),
                        slice_of(columns.at, columns.count * sizeof *columns.at)))
            return true;
    }
    return columns.count == 0 || keys_open(columns, &table->keys[table->key_count++].seen, err);
}

static bool open_keys(struct table *table, struct error *err)
{
    const struct schema *schema = table->schema;
    size_t *positions = arena_alloc(&table->arena, table->width, sizeof *positions);

    table->keys = arena_alloc(&table->arena, 1 + schema->unique_key_count + table->width,
                              sizeof *table->keys);
    if (!positions || !table->keys)
        return fail_memory(err);
    for (size_t i = 0; i < schema->primary_key.count; i++)
        table->columns[schema->primary_key.at[i]].required = true;
    if (!add_key(table, schema->primary_key, err))
        return false;
    for (size_t i = 0; i < schema->unique_key_count; i++)
        if (!add_key(table, schema->unique_keys[i], err))
            return false;
    for (size_t i = 0; i < table->width; i++) {
        positions[i] = i;
        if (schema->fields[i].constraints.unique &&
            !add_key(table, (struct columns){&positions[i], 1}, err))
            return false;
    }
    return true;
}

bool table_open(const struct schema *schema, struct table *out, struct error *err)
{
    out->schema = schema;
    out->columns = arena_alloc(&out->arena, schema->field_count, sizeof *out->columns);
    out->row = arena_alloc(&out->arena, schema->field_count, sizeof *out->row);
    if (!out->columns || !out->row)
        return fail_memory(err);
    out->width = schema->field_count;
    for (size_t i = 0; i < out->width; i++)
        if (!column_open(&schema->fields[i], &out->arena, &out->columns[i], err))
            return fail_within(err, "the policy's field %s", schema->fields[i].name);
    return open_keys(out, err);
}

void table_free(struct table *table)
{
    for (size_t i = 0; i < table->width; i++)
        column_free(&table->columns[i]);
    for (size_t i = 0; i < table->key_count; i++)
        keys_free(&table->keys[i].seen);
    arena_free(&table->arena);
    *table = (struct table){0};
}

void table_finish_row(struct table *table, uint64_t line)
{
    for (size_t i = 0; i < table->key_count; i++) {
        struct unique_key *key = &table->keys[i];
        uint64_t earlier = 0;

        table->out_of_memory =
            table->out_of_memory || !keys_add(&key->seen, table->row, line, &earlier);
        if (!earlier)
            continue;
        if (!key->repeats.count)
            key->first_line = earlier;
        tally_add(&key->repeats, line, SLICE(""));
        table->faulty = true;
    }
}

static void explain_repeats(const struct table *table, const struct unique_key *key,
                            const struct findings *findings)
{
    AUTO_BUFFER struct buffer names = buffer_new(REPLY_MAX_TEXT / 2);
    const struct field *fields = table->schema->fields;
    struct columns columns = key->seen.columns;

    for (size_t i = 0; i < columns.count; i++)
        buffer_printf(&names, "%s%s", i ? " and " : "", fields[columns.at[i]].name);
    findings_add(findings, key->repeats.line, fields[columns.at[0]].name, key->repeats.count,
                 "%s, %s: the value is repeated from line %" PRIu64 ", and must be unique. %s",
                 buffer_text(&names), tally_cases(&key->repeats).text, key->first_line,
                 findings_are_of_export(findings)
                     ? "Correct the export."
                     : "Write one row for each: group the rows before you join them.");
}

bool table_explain(const struct table *table, const struct findings *findings, struct error *err)
{
    for (size_t i = 0; i < table->width; i++)
        column_explain(&table->columns[i], findings);
    for (size_t i = 0; i < table->key_count; i++)
        if (table->keys[i].repeats.count)
            explain_repeats(table, &table->keys[i], findings);
    return !table->out_of_memory || fail_memory(err);
}
