#include "common/policy/sensitive.h"

#include "common/policy/policy.h"

#define OPTIONAL_DETECTORS "card", "iban", "privateKey", "credential"

struct reader {
    const struct output *outputs;
    size_t output_count;
    struct arena *arena;
    struct sensitive_rules *rules;
};

static bool read_action(struct node mapping, enum action *action, struct error *err)
{
    unsigned choice = *action;

    if (!node_choice(node_get(mapping, "onFailure"), action_names, &choice, err))
        return false;
    *action = (enum action)choice;
    return true;
}

static bool read_words(struct node node, const char **out, struct error *err)
{
    return node_require(node, err) && node_text(node, out, err) &&
           (slice_trim(slice_text(*out)).len || node_fail(node, err, "%s is empty", node.key));
}

static bool read_count(struct node list, size_t max, size_t *count, struct error *err)
{
    return node_list(list, count, err) &&
           (*count <= max || node_fail(list, err, "%s may have at most %zu items", list.key, max));
}

/* A list that is there replaces `*set`. */
static bool read_detectors(struct node list, const char *const *names, uint64_t *set,
                           struct error *err)
{
    size_t count;

    if (!node_list(list, &count, err))
        return false;
    if (list.value)
        *set = 0;
    for (size_t i = 0; i < count; i++) {
        unsigned detector = 0;

        if (!node_choice(node_at(list, i), names, &detector, err))
            return false;
        *set |= DETECTOR_BIT(detector);
    }
    return true;
}

static bool read_patterns(struct reader *reader, struct node list, struct error *err)
{
    static const char *const built_in[DETECTOR_PATTERNS] = {OPTIONAL_DETECTORS, "neverRelease"};
    struct sensitive_rules *rules = reader->rules;

    if (!read_count(list, SENSITIVE_MAX_PATTERNS, &rules->pattern_count, err))
        return false;
    size_t count = rules->pattern_count;
    struct sensitive_pattern *patterns = arena_alloc(reader->arena, count, sizeof *patterns);
    const char **names = arena_alloc(reader->arena, DETECTOR_PATTERNS + count + 1, sizeof *names);

    if (!patterns || !names)
        return fail_memory(err);
    memcpy(names, built_in, sizeof built_in);
    rules->patterns = patterns;
    rules->names = names;
    for (size_t i = 0; i < count; i++) {
        struct node item = node_at(list, i);
        const char *name = NULL;

        patterns[i].action = rules->action;
        if (!node_mapping(item, NAMES("name", "pattern", "onFailure"), err) ||
            !read_words(node_get(item, "name"), &name, err) ||
            !read_words(node_get(item, "pattern"), &patterns[i].pattern, err) ||
            !read_action(item, &patterns[i].action, err))
            return false;
        if (names_find(names, name) >= 0)
            return node_fail(node_get(item, "name"), err,
                             "another detector is named \"%.100s\". Choose a new name", name);
        names[DETECTOR_PATTERNS + i] = name;
        rules->detectors |= DETECTOR_BIT(DETECTOR_PATTERNS + i);
    }
    return true;
}

static bool read_position(struct node node, const char *const *names, size_t *out,
                          struct error *err)
{
    unsigned position = 0;

    if (!node_require(node, err) || !node_choice(node, names, &position, err))
        return false;
    *out = position;
    return true;
}

static bool read_column(struct reader *reader, struct node item, struct exemption *out,
                        struct error *err)
{
    const char **files = arena_alloc(reader->arena, reader->output_count + 1, sizeof *files);

    if (!files)
        return fail_memory(err);
    for (size_t i = 0; i < reader->output_count; i++)
        files[i] = reader->outputs[i].pattern;
    if (!read_position(node_get(item, "file"), files, &out->output, err))
        return false;
    const struct output *output = &reader->outputs[out->output];

    if (output->kind != OUTPUT_TABLE)
        return node_fail(node_get(item, "file"), err,
                         "only a column of a table can be exempted, and \"%.100s\" has no fields",
                         output->pattern);
    return output_awaits_fields(output) ||
           read_position(node_get(item, "column"), output->schema.names, &out->field, err);
}

static bool read_exemptions(struct reader *reader, struct node list, struct error *err)
{
    struct sensitive_rules *rules = reader->rules;

    if (!read_count(list, SENSITIVE_MAX_EXEMPTIONS, &rules->exemption_count, err))
        return false;
    struct exemption *all = arena_alloc(reader->arena, rules->exemption_count, sizeof *all);

    if (!all)
        return fail_memory(err);
    rules->exemptions = all;
    for (size_t i = 0; i < rules->exemption_count; i++) {
        struct node item = node_at(list, i), detectors = node_get(item, "detectors");

        all[i].detectors = rules->detectors;
        if (!node_mapping(item, NAMES("file", "column", "detectors", "reason"), err) ||
            !read_column(reader, item, &all[i], err) ||
            !read_detectors(detectors, rules->names, &all[i].detectors, err) ||
            !read_words(node_get(item, "reason"), &all[i].reason, err))
            return false;
        if (!all[i].detectors)
            return node_fail(detectors, err, "detectors is empty. Leave it out to mean all");
    }
    return true;
}

bool sensitive_parse(struct node node, const struct output *outputs, size_t output_count,
                     struct arena *arena, struct sensitive_rules *out, struct error *err)
{
    struct reader reader = {outputs, output_count, arena, out};

    *out = (struct sensitive_rules){.detectors = DETECTOR_BIT(DETECTOR_PATTERNS) - 1};
    if (!node_mapping(node, NAMES("detectors", "onFailure", "patterns", "exempt"), err) ||
        !read_detectors(node_get(node, "detectors"), NAMES(OPTIONAL_DETECTORS), &out->detectors,
                        err))
        return false;
    out->detectors |= DETECTOR_BIT(DETECTOR_NEVER_RELEASE);
    return read_action(node, &out->action, err) &&
           read_patterns(&reader, node_get(node, "patterns"), err) &&
           read_exemptions(&reader, node_get(node, "exempt"), err);
}
