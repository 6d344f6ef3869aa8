/* The `tables` section: outputs that have a name, an order and a way of being made. */
#include <ctype.h>
#include <stdio.h>

#include "common/policy/parse.h"

const char *const maker_names[] = {"job", "sql", "totals", NULL};
static const char *const no_names[] = {NULL};

const struct output *policy_table(const struct policy *policy, const char *name)
{
    for (size_t i = 0; i < policy->table_count; i++)
        if (strcmp(policy->outputs[i].name, name) == 0)
            return &policy->outputs[i];
    return NULL;
}

static size_t count_computed(const struct policy *policy)
{
    size_t count = 0;

    for (size_t i = 0; i < policy->table_count; i++)
        count += output_is_computed(&policy->outputs[i]);
    return count;
}

bool policy_computes(const struct policy *policy)
{
    return count_computed(policy) > 0;
}

bool policy_needs_job(const struct policy *policy)
{
    return count_computed(policy) < policy->output_count;
}

bool policy_is_resolved(const struct policy *policy)
{
    for (size_t i = 0; i < policy->table_count; i++)
        if (output_awaits_fields(&policy->outputs[i]))
            return false;
    return true;
}

bool tables_keep_order(json_t *tables, struct error *err)
{
    json_int_t position = 0;
    const char *name;
    json_t *table;

    json_object_foreach (tables, name, table) {
        position++;
        if (json_is_object(table) && !json_object_get(table, "position") &&
            !json_put(table, "position", json_integer(position), err))
            return false;
    }
    return true;
}

static bool is_word_byte(char byte)
{
    return isalnum((unsigned char)byte) || byte == '_';
}

bool query_names(const char *query, const char *table)
{
    for (const char *at = query; (at = strcasestr(at, table)); at++)
        if ((at == query || !is_word_byte(at[-1])) && !is_word_byte(at[strlen(table)]))
            return true;
    return false;
}

bool output_may_read(const struct output *output, const struct output *above)
{
    if (output->made_by == MADE_BY_SQL)
        return query_names(output->query, above->table);
    return output->made_by == MADE_BY_JOB && output_is_computed(above);
}

static bool parse_query(struct node node, const struct policy *policy, struct output *output,
                        struct error *err)
{
    if (!node_text(node, &output->query, err))
        return false;
    for (size_t i = 0; i < policy->input_count; i++)
        output->reads_rows |= !policy->inputs[i].aggregate_only &&
                              query_names(output->query, policy->inputs[i].table);
    for (const struct output *above = policy->outputs; above < output; above++)
        output->from_job |= above->from_job && query_names(output->query, above->table);
    return true;
}

static bool parse_maker(struct node node, struct output *output, struct error *err)
{
    bool has_sql = node_get(node, "sql").value, has_totals = node_get(node, "totals").value;
    bool has_fields = node_get(node, "fields").value || node_get(node, "schema").value;

    if (has_sql && has_totals)
        return node_fail(node, err, "the table %s has both sql and totals. Keep one", output->name);
    if (!has_sql && !has_totals && !has_fields)
        return node_fail(node, err,
                         "the table %s needs sql or totals for Lazaret to compute it, or fields "
                         "for the job to write it",
                         output->name);
    output->made_by = has_sql ? MADE_BY_SQL : has_totals ? MADE_BY_TOTALS : MADE_BY_JOB;
    output->from_job = output->made_by == MADE_BY_JOB;
    output->schema.names = no_names;
    return true;
}

static bool parse_table(struct node node, struct policy *policy, struct output *output,
                        struct error *err)
{
    char file[NAME_MAX_BYTES + sizeof ".csv"];
    bool has_fields = node_get(node, "fields").value || node_get(node, "schema").value;

    if (policy_input(policy, output->name))
        return node_fail(node, err, "an input is named %s already. Give the table another name",
                         output->name);
    snprintf(file, sizeof file, "%s.csv", output->name);
    if (!(output->pattern = arena_copy(&policy->arena, slice_text(file))))
        return fail_memory(err);
    output->table = output->name;
    output->kind = OUTPUT_TABLE;
    output->required = true;
    output->max_bytes = output->max_rows = output->max_files = UINT64_MAX;
    if (!node_mapping(node,
                      NAMES("sql", "totals", SCHEMA_KEYS, "schema", "title", "description", "rules",
                            "maxRows", "position"),
                      err) ||
        !parse_maker(node, output, err) ||
        !node_text(node_get(node, "title"), &output->title, err) ||
        !node_text(node_get(node, "description"), &output->description, err) ||
        !node_quantity(node_get(node, "maxRows"), UNIT_COUNT, 0, INT64_MAX, &output->max_rows,
                       err) ||
        !content_rules_read(node, &policy->arena, &output->content, err) ||
        (has_fields && !schema_parse(node, TABLE_OUTPUT, &policy->arena, &output->schema, err)))
        return false;
    if (output->made_by == MADE_BY_SQL)
        return parse_query(node_get(node, "sql"), policy, output, err);
    return output->made_by == MADE_BY_JOB ||
           totals_table_parse(node_get(node, "totals"), policy, output, err);
}

/* Gives each table's name to the output at its position. */
static bool place_tables(struct node node, struct output *outputs, struct error *err)
{
    size_t count = json_object_size(node.value);
    const char *name;
    json_t *value;

    json_object_foreach (node.value, name, value) {
        struct node table = node_get(node, name), place = node_get(table, "position");
        uint64_t position = 1;

        if (!name_is_valid(name))
            return node_fail(table, err, "a table's name must be " NAME_RULE);
        if (!node_mapping(table, NULL, err) ||
            !node_quantity(place, UNIT_COUNT, 1, count, &position, err))
            return false;
        if (outputs[position - 1].name)
            return node_fail(place, err, "%s and %s have the same position",
                             outputs[position - 1].name, name);
        outputs[position - 1].name = name;
    }
    return true;
}

bool tables_parse(struct node node, struct policy *policy, struct output *outputs,
                  struct error *err)
{
    if (!node_mapping(node, NULL, err) || !tables_keep_order(node.value, err) ||
        !place_tables(node, outputs, err))
        return false;
    policy->table_count = policy->output_count = json_object_size(node.value);
    for (size_t i = 0; i < policy->table_count; i++)
        if (!parse_table(node_get(node, outputs[i].name), policy, &outputs[i], err))
            return false;
    return true;
}
