/* The `outputs` section, and which output a file belongs to. */
#include <fnmatch.h>

#include "common/policy/report_parse.h"
#include "common/wire/pack.h"

enum { PATTERN_MAX_BYTES = 255 };
#define WILDCARDS "*?["

static bool is_pattern(const char *name)
{
    return strpbrk(name, WILDCARDS) != NULL;
}

bool output_is_pattern(const struct output *output)
{
    return is_pattern(output->pattern);
}

/* A wildcard stays within one folder, unless the pattern has a double star. */
static bool pattern_matches(const char *pattern, const char *file)
{
    static const char any_folder[] = "**/";
    int flags = FNM_NOESCAPE | (strstr(pattern, "**") ? 0 : FNM_PATHNAME);

    return fnmatch(pattern, file, flags) == 0 ||
           (slice_starts_with(slice_text(pattern), slice_text(any_folder)) &&
            fnmatch(pattern + strlen(any_folder), file, flags) == 0);
}

const struct output *policy_output(const struct policy *policy, struct slice file)
{
    char name[PACK_MAX_NAME + 1];

    if (!slice_to_text(file, name, sizeof name))
        return NULL;
    for (size_t i = 0; i < policy->output_count; i++)
        if (pattern_matches(policy->outputs[i].pattern, name))
            return &policy->outputs[i];
    return NULL;
}

static bool parse_kind(struct node node, struct output *output, struct error *err)
{
    static const struct {
        const char *key;
        enum output_kind kind;
    } kinds[] = {{"fields", OUTPUT_TABLE},
                 {"schema", OUTPUT_TABLE},
                 {"jsonSchema", OUTPUT_JSON},
                 {"xsd", OUTPUT_XML}};

    for (size_t i = 0; i < COUNT(kinds); i++) {
        struct node schema = node_get(node, kinds[i].key);

        if (schema.value && output->kind != OUTPUT_FILE)
            return node_fail(schema, err,
                             "an output has one of fields, schema, jsonSchema and xsd");
        if (schema.value)
            output->kind = kinds[i].kind;
    }
    for (const char *const *key = NAMES(SCHEMA_KEYS, "maxRows"); *key; key++)
        if (output->kind != OUTPUT_TABLE && node_get(node, *key).value)
            return node_fail(node_get(node, *key), err, "%s is for tables. Declare the fields",
                             *key);
    return true;
}

static bool parse_shape(struct node node, struct arena *arena, struct output *output,
                        struct error *err)
{
    struct node json_schema = node_get(node, "jsonSchema");

    if (!parse_kind(node, output, err))
        return false;
    if (output->kind == OUTPUT_TABLE)
        return schema_parse(node, TABLE_OUTPUT, arena, &output->schema, err);
    output->json_schema = json_schema.value;
    return (json_is_boolean(json_schema.value) || node_mapping(json_schema, NULL, err)) &&
           node_text(node_get(node, "xsd"), &output->xsd, err);
}

static bool check_pattern(struct node node, const char *pattern, struct error *err)
{
    struct slice rest = slice_text(pattern), part;
    bool more = true;

    if (rest.len > PATTERN_MAX_BYTES)
        return node_fail(node, err, "an output's name has at most %d bytes", PATTERN_MAX_BYTES);
    while (more) {
        more = slice_split(&rest, '/', &part);
        if (part.len == 0 || slice_is(part, ".") || slice_is(part, ".."))
            return node_fail(node, err,
                             "an output is named by its path within the outputs folder, such as "
                             "report.csv or charts/*.png");
    }
    return true;
}

static struct slice stem(const char *pattern)
{
    const char *extension = strrchr(pattern, '.');

    return slice_of(pattern, extension ? (size_t)(extension - pattern) : strlen(pattern));
}

static bool parse_output(struct node node, struct arena *arena, struct output *output,
                         struct error *err)
{
    if (!check_pattern(node, output->pattern, err) ||
        (!json_is_null(node.value) &&
         !node_mapping(node,
                       NAMES(SCHEMA_KEYS, "schema", "jsonSchema", "xsd", "rules", "required",
                             "original", "maxBytes", "maxRows", "maxFiles", "types", "features",
                             "table", "description"),
                       err)) ||
        !parse_shape(node, arena, output, err))
        return false;
    output->from_job = true;
    output->required = !is_pattern(output->pattern);
    output->original = output->kind != OUTPUT_TABLE;
    output->max_bytes = output->max_rows = output->max_files = UINT64_MAX;
    return node_bool(node_get(node, "required"), &output->required, err) &&
           node_bool(node_get(node, "original"), &output->original, err) &&
           node_quantity(node_get(node, "maxBytes"), UNIT_BYTES, 0, INT64_MAX, &output->max_bytes,
                         err) &&
           node_quantity(node_get(node, "maxRows"), UNIT_COUNT, 0, INT64_MAX, &output->max_rows,
                         err) &&
           node_quantity(node_get(node, "maxFiles"), UNIT_COUNT, 1, INT64_MAX, &output->max_files,
                         err) &&
           node_text(node_get(node, "description"), &output->description, err) &&
           content_rules_read(node, arena, &output->content, err) &&
           sql_name_parse(node, stem(output->pattern), arena, &output->table, err);
}

/* A plain name beats every pattern. Among patterns, more fixed characters win. */
static int specificity(const char *pattern)
{
    int fixed = 0;

    if (!is_pattern(pattern))
        return INT32_MAX;
    for (const char *at = pattern; *at; at++)
        fixed += !strchr(WILDCARDS, *at);
    return 2 * fixed + !strstr(pattern, "**");
}

/* The stored document sorts its keys, so the order in the file can decide nothing. */
static int by_specificity(const void *a, const void *b)
{
    const char *first = ((const struct output *)a)->pattern;
    const char *second = ((const struct output *)b)->pattern;
    int lead = specificity(second) - specificity(first);

    return lead ? lead : strcmp(first, second);
}

bool outputs_parse(struct node root, struct policy *policy, struct error *err)
{
    struct node node = node_get(root, "outputs"), tables = node_get(root, "tables");
    size_t count = json_object_size(tables.value) + json_object_size(node.value);
    struct output *outputs = arena_alloc(&policy->arena, count + REPORT_MAX_FILES, sizeof *outputs);
    struct included_files files = {0};
    const char *pattern;
    json_t *value;

    if (!outputs)
        return fail_memory(err);
    policy->outputs = outputs;
    if ((!tables.value && !node_require(node, err)) || !node_mapping(node, NULL, err) ||
        !node_mapping(tables, NULL, err) ||
        !report_files_find(node_get(root, "text"), &policy->arena, &files, err))
        return false;
    if (count == 0 || count + files.count > POLICY_MAX_OUTPUTS)
        return node_fail(node.value ? node : tables, err, "a policy has 1 to %d outputs",
                         POLICY_MAX_OUTPUTS);
    if (!tables_parse(tables, policy, outputs, err))
        return false;
    for (size_t i = 0; i < policy->table_count; i++)
        if (node_get(node, outputs[i].pattern).value)
            return node_fail(node_get(node, outputs[i].pattern), err,
                             "%s is the file of the table %s already", outputs[i].pattern,
                             outputs[i].name);
    json_object_foreach (node.value, pattern, value)
        outputs[policy->output_count++].pattern = pattern;
    for (size_t i = policy->table_count; i < count; i++)
        if (!parse_output(node_get(node, outputs[i].pattern), &policy->arena, &outputs[i], err))
            return false;
    if (!report_files_declare(root, &files, policy, outputs, err))
        return false;
    qsort(outputs + policy->table_count, policy->output_count - policy->table_count,
          sizeof *outputs, by_specificity);
    return !tables.value || sql_names_check(tables, policy, err);
}
