#include "validators/rules/operations.h"

#include "common/wire/pack.h"
#include "validators/rules/choices.h"
#include "validators/rules/computed.h"
#include "validators/rules/database.h"
#include "validators/rules/derive.h"
#include "validators/rules/kinds.h"

#define VERSION "rules 1"

static const struct {
    rule_fn *check;
    rule_fn *lint; /* for what the gateway cannot compile, or NULL */
} kinds[RULE_KINDS] = {
    [RULE_RECONCILE] = {reconcile_check, NULL}, [RULE_COPY] = {copy_check, NULL},
    [RULE_TOTALS] = {totals_check, NULL},       [RULE_CONTROL_TOTAL] = {control_total_check, NULL},
    [RULE_SQL] = {sql_check, sql_lint},
};

static bool check_rule(struct evidence *evidence, const struct rule *rule, struct reply *reply,
                       struct error *err)
{
    const struct output *output = rule->output;
    struct rule_check check = {evidence, reply, rule->name, rule->action};

    if (evidence_output(evidence, output)->part_count)
        return kinds[rule->kind].check(&check, rule, err);
    if (output->required)
        rule_check_abandon(&check, slice_text(output->pattern), 0, "the file is missing");
    else
        reply_notice(reply, slice_text(output->pattern),
                     "this optional output is absent, so \"%s\" had nothing to check", rule->name);
    return true;
}

static bool check_rules(struct evidence *evidence, const struct output *output, bool correcting,
                        struct reply *reply, struct error *err)
{
    for (const struct rule *rule = output->rules; rule < output->rules + output->rule_count;
         rule++) {
        if (rule_corrects(rule) != correcting)
            continue;
        if (!check_rule(evidence, rule, reply, err))
            return fail_within(err, "rule \"%s\"", rule->name);
        reply_check(reply, rule->name, rule->kind == RULE_SQL ? database_version() : VERSION);
    }
    return true;
}

/* The tables again, with exact values where a rule allowed a tolerance. */
static bool write_corrected(const struct request *request, const struct evidence *evidence,
                            struct error *err)
{
    const struct policy *policy = &evidence->policy;
    struct writer out;
    int fd;

    if (!request_file(request, "corrected", &fd, err))
        return false;
    writer_init(&out, fd);
    for (size_t i = 0; i < policy->output_count; i++) {
        const struct table *table = evidence_output(evidence, &policy->outputs[i]);

        for (size_t j = 0; j < table->part_count && policy->outputs[i].kind == OUTPUT_TABLE; j++)
            pack_add(&out, table->parts[j].file, table->parts[j].bytes);
    }
    return writer_flush(&out, err);
}

static bool check_outputs(struct evidence *evidence, bool correcting, struct reply *reply,
                          struct error *err)
{
    for (size_t i = 0; i < evidence->policy.output_count; i++)
        if (!check_rules(evidence, &evidence->policy.outputs[i], correcting, reply, err))
            return false;
    return true;
}

/* Rules that correct a table come first, so that all the others check what will be shown. */
bool rules_check(void *state, const struct request *request, struct reply *reply, struct error *err)
{
    AUTO_EVIDENCE struct evidence evidence = {0};
    struct rule_check keys = {&evidence, reply, CHECK_FOREIGN_KEYS, ACTION_REJECT};

    (void)state;
    if (!evidence_declare(request, &evidence, err) || !evidence_read(request, &evidence, err) ||
        !check_outputs(&evidence, true, reply, err) || !foreign_keys_check(&keys, err))
        return false;
    reply_check(reply, CHECK_FOREIGN_KEYS, VERSION);
    return check_outputs(&evidence, false, reply, err) &&
           (!policy_corrects(&evidence.policy) || write_corrected(request, &evidence, err)) &&
           choices_measure(&evidence, reply, err);
}

static bool lint_rules(const struct rule_check *check, const struct output *output,
                       struct error *err)
{
    for (const struct rule *rule = output->rules; rule < output->rules + output->rule_count;
         rule++) {
        if (!kinds[rule->kind].lint || kinds[rule->kind].lint(check, rule, err))
            continue;
        if (err->kind != ERROR_INVALID)
            return false;
        reply_finding(check->reply,
                      &(struct finding){.rule = CHECK_POLICY, .file = slice_text(output->pattern)},
                      "rule \"%s\": %s", rule->name, err->text);
    }
    return true;
}

bool rules_lint(void *state, const struct request *request, struct reply *reply, struct error *err)
{
    AUTO_EVIDENCE struct evidence evidence = {0};
    struct rule_check check = {&evidence, reply, CHECK_POLICY, ACTION_REJECT};

    (void)state;
    if (!evidence_declare(request, &evidence, err) || !derive_lint(&check, err) ||
        !computed_lint(&check, err))
        return false;
    for (size_t i = 0; i < evidence.policy.output_count && policy_is_resolved(&evidence.policy);
         i++)
        if (!lint_rules(&check, &evidence.policy.outputs[i], err))
            return false;
    reply_check(reply, CHECK_POLICY, VERSION);
    return true;
}
