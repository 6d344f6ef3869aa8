/* Publishing and listing policies and profiles. Both are read here first, so that an error names
 * the file and the line, and a policy's schema files travel with it. */
#include <stdio.h>

#include "cli/remote.h"
#include "common/policy/policy.h"
#include "state/catalog/profile.h"

static bool run_policy_publish(const struct arguments *args, enum exit_code *code,
                               struct error *err)
{
    AUTO_POLICY struct policy policy = {0};
    const char *path = args_has(args, "allow") ? "/v1/policies?allow=true" : "/v1/policies";
    AUTO_JSON json_t *reply = NULL;

    (void)code;
    if (!policy_load(args_operand(args, 0), &policy, err) ||
        !remote_change(args, &(struct api_call){"POST", path, .json = policy.document}, &reply,
                       err))
        return false;
    if (json_is_false(json_object_get(reply, "allowed_on_new_uploads")) &&
        (policy.input_count || policy.takes_any_inputs))
        fprintf(stderr,
                "New uploads cannot be used under it yet. To allow that, add --allow, or run:\n"
                "  lazaret input defaults --add --policy %s\n",
                policy.name);
    return true;
}

const struct command command_policy_publish = {
    .name = "policy publish",
    .operands = "FILE",
    .summary = "Publish a policy's next version, as a data owner",
    .example = "lazaret policy publish --allow policies/grouped-spending.yaml",
    .options = OPTIONS({"allow", NULL, "let new uploads be used under it", 0}, REMOTE_OPTIONS),
    .run = run_policy_publish,
};

static bool run_policy_list(const struct arguments *args, enum exit_code *code, struct error *err)
{
    const char *name = args_operand(args, 0);
    struct api_path path = api_path(name ? "/v1/policies/" : "/v1/policies", name, "");

    (void)code;
    return remote_show(args, &(struct api_call){"GET", .path = path.text}, err);
}

const struct command command_policy_list = {
    .name = "policy list",
    .operands = "[NAME@VERSION]",
    .summary = "List the tenant's published policies, or show one",
    .example = "lazaret policy list invoice-reconciliation@1",
    .options = OPTIONS(REMOTE_OPTIONS),
    .run = run_policy_list,
};

static bool run_profile_publish(const struct arguments *args, enum exit_code *code,
                                struct error *err)
{
    AUTO_DOCUMENT struct document document = {0};
    AUTO_PROFILE struct profile profile = {0};

    (void)code;
    return document_load(args_operand(args, 0), &document, err) &&
           profile_read(&document, &profile, err) &&
           remote_show(args, &(struct api_call){"POST", "/v1/profiles", .json = document.root},
                       err);
}

const struct command command_profile_publish = {
    .name = "profile publish",
    .operands = "FILE",
    .summary = "Publish a profile, as an admin of the tenant operator",
    .example = "lazaret profile publish spending.yaml",
    .options = OPTIONS(REMOTE_OPTIONS),
    .run = run_profile_publish,
};

static bool run_profile_list(const struct arguments *args, enum exit_code *code, struct error *err)
{
    (void)code;
    return remote_show(args, &(struct api_call){"GET", .path = "/v1/profiles"}, err);
}

const struct command command_profile_list = {
    .name = "profile list",
    .operands = "",
    .summary = "List the profiles that your tenant may use",
    .example = "lazaret profile list",
    .options = OPTIONS(REMOTE_OPTIONS),
    .run = run_profile_list,
};
