/* Tables made by `totals`, and the `aggregateOnly` inputs that allow nothing else.
 *
 * A table may come from a plan, so it is hostile. The input's limits are the owner's. */
#include "common/policy/parse.h"

enum { DEFAULT_GROUP_SIZE = 5 };

bool aggregate_only_parse(struct node node, struct arena *arena, struct input *input,
                          struct error *err)
{
    if (!node.value)
        return true;
    struct totals_rule *limits = arena_alloc(arena, 1, sizeof *limits);
    struct node group = node_get(node, "groupBy");

    if (!limits)
        return fail_memory(err);
    *limits = (struct totals_rule){.from = input, .minimum_size = DEFAULT_GROUP_SIZE};
    input->aggregate_only = limits;
    if (!node_mapping(node, NAMES("groupBy", SUPPRESSION_KEYS), err) ||
        !columns_parse(group, &input->schema, arena, &limits->group.input, err) ||
        !suppression_parse(node, limits, err))
        return false;
    for (size_t i = 0; i < limits->group.input.count; i++)
        if (input->schema.fields[limits->group.input.at[i]].never_release)
            return node_fail(group, err,
                             "\"%s\" is neverRelease, and groupBy would release its values",
                             input->schema.names[limits->group.input.at[i]]);
    return true;
}

/* A column of the table, and the input's column that it comes from. */
struct source {
    const char *name;
    size_t column;
};

static int by_column(const void *left, const void *right)
{
    const struct source *a = left, *b = right;

    return a->column != b->column ? (a->column < b->column ? -1 : 1) : strcmp(a->name, b->name);
}

struct derivation {
    const struct schema *input;
    struct field *fields;
    const char **names;
    size_t count;
};

static size_t item_count(struct node node)
{
    return json_object_size(node.value) + json_array_size(node.value) + 1;
}

static bool add_field(struct derivation *table, struct node node, const char *name,
                      const struct field *source, struct error *err)
{
    static const char *const only_the_empty_text[] = {"", NULL};
    const struct field seen = field_as_seen(source), *model = &seen;

    if (!name[0] || names_find(table->names, name) >= 0)
        return node_fail(node, err, "each column of the totals needs a name of its own, not \"%s\"",
                         name);
    table->names[table->count] = name;
    table->fields[table->count++] = (struct field){
        .name = name,
        .title = model->name && strcmp(model->name, name) == 0 ? model->title : name,
        .type = model->type,
        .has_scale = model->has_scale,
        .scale = model->scale,
        .missing_values = only_the_empty_text,
        .constraints.max_length = UINT64_MAX,
    };
    return true;
}

/* The stored document sorts a mapping's keys, so its columns take the input's order. */
static bool add_fields(struct derivation *table, struct node node, struct error *err)
{
    AUTO_ARENA struct arena arena = {0};
    struct source *sources = arena_alloc(&arena, item_count(node), sizeof *sources);
    struct columns listed = {0};
    size_t count = 0;
    const char *name;
    json_t *value;

    if (!sources)
        return fail_memory(err);
    json_object_foreach (node.value, name, value) {
        sources[count].name = name;
        if (!column_parse(node_get(node, name), table->input, &sources[count++].column, err))
            return false;
    }
    qsort(sources, count, sizeof *sources, by_column);
    if (!json_is_object(node.value) && !columns_parse(node, table->input, &arena, &listed, err))
        return false;
    for (size_t i = 0; i < listed.count; i++)
        sources[count++] = (struct source){table->input->names[listed.at[i]], listed.at[i]};
    for (size_t i = 0; i < count; i++)
        if (!add_field(table, node, sources[i].name, &table->input->fields[sources[i].column], err))
            return false;
    return true;
}

/* The groups, the count, and then the sums. */
static bool derive_schema(struct node node, const struct input *from, struct arena *arena,
                          struct schema *out, struct error *err)
{
    struct node group = node_get(node, "groupBy"), sum = node_get(node, "sum");
    struct node count = node_get(node, "count");
    size_t most = item_count(group) + 1 + item_count(sum);
    struct derivation table = {&from->schema, arena_alloc(arena, most, sizeof *table.fields),
                               arena_alloc(arena, most + 1, sizeof *table.names), 0};
    uint8_t *kinds = arena_alloc(arena, most, 1);
    const char *counted = NULL;

    if (!table.fields || !table.names || !kinds)
        return fail_memory(err);
    if (!add_fields(&table, group, err) || !node_text(count, &counted, err) ||
        (counted &&
         !add_field(&table, count, counted, &(struct field){.type = FIELD_INTEGER}, err)) ||
        !add_fields(&table, sum, err))
        return false;
    for (size_t i = 0; i < table.count; i++)
        kinds[i] = (uint8_t)field_cell_kind(&table.fields[i]);
    *out = (struct schema){.fields = table.fields,
                           .field_count = table.count,
                           .kinds = slice_of(kinds, table.count),
                           .names = table.names};
    return table.count || node_fail(node, err, "totals needs groupBy, count or sum");
}

static bool require_groupable(struct node node, const struct input *from, size_t column,
                              struct error *err)
{
    struct columns allowed = from->aggregate_only->group.input;
    AUTO_BUFFER struct buffer names = buffer_new(sizeof err->text);

    for (size_t i = 0; i < allowed.count; i++)
        buffer_printf(&names, "%s%s", i ? ", " : "", from->schema.names[allowed.at[i]]);
    return columns_have(allowed, column) ||
           node_fail(node, err, "%s is aggregateOnly, so %s cannot use \"%s\". It may use: %s",
                     from->name, node.key, from->schema.names[column],
                     allowed.count ? buffer_text(&names) : "no column");
}

/* Another contributor could count one person many times, and whether a group passes another
 * dominance limit would tell the size of its largest share. */
static bool impose_limits(struct node node, struct totals_rule *totals, struct error *err)
{
    const struct input *from = totals->from;
    const struct totals_rule *limits = from->aggregate_only;

    for (const char *const *key = NAMES("contributor", "dominance"); *key; key++)
        if (node_get(node, *key).value)
            return node_fail(node_get(node, *key), err,
                             "%s is aggregateOnly, so its owner sets %s. Leave it out", from->name,
                             *key);
    if (totals->minimum_size && totals->minimum_size < limits->minimum_size)
        return node_fail(node_get(node, "minimumGroupSize"), err,
                         "%s is aggregateOnly, with a minimumGroupSize of at least %u", from->name,
                         (unsigned)limits->minimum_size);
    if (!totals->minimum_size)
        totals->minimum_size = limits->minimum_size;
    totals->contributor = limits->contributor;
    totals->dominance = limits->dominance;
    for (size_t i = 0; i < totals->group.input.count; i++)
        if (!require_groupable(node_get(node, "groupBy"), from, totals->group.input.at[i], err))
            return false;
    for (size_t i = 0; i < totals->filter_count; i++)
        if (!require_groupable(node_get(node, "where"), from, totals->filters[i].column, err))
            return false;
    for (size_t i = 0; i < totals->sums.input.count; i++) {
        size_t column = totals->sums.input.at[i];

        if (column == limits->contributor || from->schema.fields[column].never_release ||
            columns_have(from->key, column))
            return node_fail(node_get(node, "sum"), err,
                             "\"%s\" identifies rows of %s, so it is no amount to sum",
                             from->schema.names[column], from->name);
    }
    return true;
}

bool totals_table_parse(struct node node, struct policy *policy, struct output *output,
                        struct error *err)
{
    struct totals_rule *totals = arena_alloc(&policy->arena, 1, sizeof *totals);

    if (!totals)
        return fail_memory(err);
    output->totals = totals;
    if (!node_mapping(node, NAMES(TOTALS_KEYS), err) ||
        !input_name_parse(node_get(node, "from"), policy, &totals->from, err) ||
        (output_awaits_fields(output) &&
         !derive_schema(node, totals->from, &policy->arena, &output->schema, err)) ||
        !totals_parse(node, &output->schema, &policy->arena, totals, err))
        return false;
    for (size_t i = 0; i < output->schema.field_count; i++)
        if (i != totals->count && !columns_have(totals->group.output, i) &&
            !columns_have(totals->sums.output, i))
            return node_fail(node, err, "totals gives nothing for the field \"%s\"",
                             output->schema.names[i]);
    output->reads_rows = !totals->from->aggregate_only;
    return output->reads_rows || impose_limits(node, totals, err);
}
