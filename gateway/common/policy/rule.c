/* What all rules share: a name, a kind, and what a failure leads to. */
#include "common/base/utf8.h"
#include "common/policy/parse.h"
#include "common/wire/differencing.h"
#include "common/wire/fetch.h"

enum { RULE_NAME_MAX_BYTES = 200 };

const struct rule_syntax *const rule_syntaxes[RULE_KINDS] = {
    [RULE_RECONCILE] = &reconcile_syntax,
    [RULE_COPY] = &copy_syntax,
    [RULE_TOTALS] = &totals_syntax,
    [RULE_CONTROL_TOTAL] = &control_total_syntax,
    [RULE_SQL] = &sql_syntax,
};

const char *const built_in_checks[] = {
    CHECK_POLICY,       CHECK_INPUT,  CHECK_SNAPSHOT, CHECK_FILES,        CHECK_TYPE,
    CHECK_CONTENT,      CHECK_TABLE,  CHECK_SCHEMA,   CHECK_FOREIGN_KEYS, CHECK_SENSITIVE,
    CHECK_MALWARE,      CHECK_RENDER, CHECK_OBSERVED, CHECK_PDF_TEXT,     CHECK_COMPUTE,
    CHECK_DIFFERENCING, NULL};

static bool parse_name(struct node node, const struct policy *policy, const char **out,
                       struct error *err)
{
    if (!node_require(node, err) || !node_text(node, out, err))
        return false;
    struct slice name = slice_text(*out);

    if (name.len == 0 || name.len > RULE_NAME_MAX_BYTES || !utf8_is_plain_line(name))
        return node_fail(node, err, "a rule's name is one line of at most %d bytes",
                         RULE_NAME_MAX_BYTES);
    if (names_find(built_in_checks, *out) >= 0)
        return node_fail(node, err, "\"%s\" is the name of a built-in check. Choose another", *out);
    return names_find(policy->rule_names, *out) < 0 ||
           node_fail(node, err, "two rules are named \"%s\"", *out);
}

static bool parse_kind(struct node node, struct rule *rule, struct error *err)
{
    enum { COMMON_KEYS = 3 };
    const char *keys[COMMON_KEYS + RULE_KINDS + 1] = {"name", "description", "onFailure"};
    size_t found = 0;

    for (enum rule_kind kind = 0; kind < RULE_KINDS; kind++) {
        keys[COMMON_KEYS + kind] = rule_syntaxes[kind]->key;
        if (node_get(node, rule_syntaxes[kind]->key).value) {
            rule->kind = kind;
            found++;
        }
    }
    return node_mapping(node, keys, err) &&
           (found == 1 || node_fail(node, err, "a rule needs exactly one of: %s",
                                    names_join(keys + COMMON_KEYS).text));
}

static bool parse_rule(struct node node, struct policy *policy, struct rule *rule,
                       struct error *err)
{
    unsigned action = ACTION_REJECT;
    const char *description = NULL;

    if (!parse_kind(node, rule, err) ||
        !parse_name(node_get(node, "name"), policy, &rule->name, err) ||
        !node_text(node_get(node, "description"), &description, err) ||
        !node_choice(node_get(node, "onFailure"), action_names, &action, err))
        return false;
    const struct rule_syntax *syntax = rule_syntaxes[rule->kind];

    rule->action = action;
    if (rule->output->kind == OUTPUT_FILE)
        return node_fail(node, err, "rules need an output with fields, schema, jsonSchema or xsd");
    if (rule->output->kind != OUTPUT_TABLE && rule->kind != RULE_SQL)
        return node_fail(node, err, "%s is for tables. Check JSON and XML with sql", syntax->key);
    return syntax->parse(node_get(node, syntax->key), policy, rule, err);
}

bool rules_parse(struct node root, struct policy *policy, struct error *err)
{
    const char **names = arena_alloc(&policy->arena, POLICY_MAX_RULES + 1, sizeof *names);
    size_t named = 0;

    if (!names)
        return fail_memory(err);
    policy->rule_names = names;
    for (size_t i = 0; i < policy->output_count; i++) {
        struct output *output = (struct output *)&policy->outputs[i]; /* still being built */
        struct node list = node_get(output_definition(root, output), "rules");

        if (output_awaits_fields(output))
            continue;
        if (!node_list(list, &output->rule_count, err))
            return false;
        if (output->rule_count > POLICY_MAX_RULES - named)
            return node_fail(list, err, "a policy has at most %d rules", POLICY_MAX_RULES);
        struct rule *rules = arena_alloc(&policy->arena, output->rule_count, sizeof *rules);

        if (!rules)
            return fail_memory(err);
        output->rules = rules;
        for (size_t j = 0; j < output->rule_count; j++) {
            rules[j].output = output;
            if (!parse_rule(node_at(list, j), policy, &rules[j], err))
                return false;
            names[named++] = rules[j].name;
        }
    }
    return true;
}
