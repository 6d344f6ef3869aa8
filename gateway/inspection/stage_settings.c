/* Holding a person's settings to what the policy protects. */
#include "common/policy/settings.h"
#include "inspection/stage_parts.h"

static bool ask(const struct inspector *inspector, const struct order *order, enum error_kind kind,
                struct error *err)
{
    AUTO_REPLY struct reply reply = {0};

    if (!call_worker(inspector, order, &reply, err))
        return false;
    const json_t *first = json_array_get(reply.findings, 0);

    return !first || fail_as(err, kind, "%s", json_get_text(first, "message"));
}

static bool has_protected_column(const struct input *input)
{
    for (size_t i = 0; i < input->schema.field_count; i++)
        if (input->schema.fields[i].never_release)
            return true;
    return input->aggregate_only;
}

/* The worker compares where the settings put each field with where the owner's policy alone would
 * have it. A column that no heading names for a field is one that the policy hides, so only someone
 * who can see it anyway may bring it in, and nobody where that could be a protected column. */
static bool check_places(const struct inspector *inspector, const struct policy *policy,
                         const struct input *input, const struct export_file *file,
                         const struct policy *settled, struct error *err)
{
    AUTO_POLICY struct policy owners = {0};

    if (!settings_policy(policy, input, input->name, NULL, &owners, err))
        return false;
    AUTO_JSON json_t *args = json_pack(
        "{ss sO sb sb}", "input", input->name, "owners", owners.document, "is_protected",
        has_protected_column(input), "sees_all", file->is_settled_by_holder || input->all_columns);
    struct order order = {"table", "places", stage_checks,
                          settled, args,     .reads = FILES({"export", file->fd})};

    return (args || fail_memory(err)) && ask(inspector, &order, ERROR_FORBIDDEN, err);
}

bool stage_check_settings(const struct inspector *inspector, const struct policy *policy,
                          const struct input *input, const struct export_file *file,
                          struct error *err)
{
    AUTO_POLICY struct policy settled = {0};
    struct order lint = {"table", "lint", NAMES(CHECK_POLICY), .policy = &settled};

    return settings_check(file->settings, input, err) &&
           settings_policy(policy, input, file->input, file->settings, &settled, err) &&
           ask(inspector, &lint, ERROR_INVALID, err) &&
           (!input || check_places(inspector, policy, input, file, &settled, err));
}
