/* `lazaret policy init`: a commented draft from sample files. */
#include <stdio.h>

#include "cli/local.h"
#include "flow/authoring/draft.h"
#include "flow/authoring/sample.h"

static bool sample_inputs(const struct arguments *args, const struct inspector *inspector,
                          json_t *inputs, struct error *err)
{
    struct slice name;
    const char *path;

    for (size_t i = 0; args_nth(args, "input", i); i++)
        if (!args_split("input", args_nth(args, "input", i), &name, &path, err) ||
            !sample_input(inspector, name, path, inputs, err))
            return false;
    return true;
}

static bool run_init(const struct arguments *args, enum exit_code *code, struct error *err)
{
    const char *name = args_has(args, "name") ? args_value(args, "name") : "draft";
    AUTO_INSPECTOR struct inspector inspector = {0};
    AUTO_JSON json_t *inputs = json_array();
    AUTO_JSON json_t *outputs = json_array();
    AUTO_BUFFER struct buffer draft = buffer_new(DOCUMENT_MAX_BYTES);
    AUTO_POLICY struct policy policy = {0};

    (void)code;
    if (!name_is_valid(name))
        return fail_as(err, ERROR_INVALID, "--name must be " NAME_RULE);
    if (!local_open(args, &inspector, err) || !sample_inputs(args, &inspector, inputs, err))
        return false;
    for (size_t i = 0; args_operand(args, i); i++)
        if (!sample_outputs(&inspector, args_operand(args, i), outputs, err))
            return false;
    if (!draft_policy(name, inputs, outputs, &draft, err))
        return false;
    if (!policy_parse(buffer_slice(&draft), "draft", &policy, err))
        return fail_within(err, "these samples give no valid policy");
    fputs(buffer_text(&draft), stdout);
    return true;
}

const struct command command_policy_init = {
    .name = "policy init",
    .operands = "OUTPUT...",
    .summary = "Print a draft policy, from sample inputs and outputs (files or a folder)",
    .example = "lazaret policy init --name expenses --input claims=claims.csv out > expenses.yaml",
    .options =
        OPTIONS({"name", "NAME", "the policy's name", 0},
                {"input", "NAME=FILE", "a sample of an input", OPTION_REPEATS}, OPTION_LIMIT),
    .run = run_init,
};
