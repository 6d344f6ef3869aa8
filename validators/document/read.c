#include "validators/document/read.h"

#include "common/policy/plan.h"

/* JSON means what JSON says, where libyaml would refuse it or read it otherwise: a pair of \u
 * escapes, a long number, a raw line separator. It then has no lines. */
static bool parse(struct slice text, const char *file, struct document *out, struct error *err)
{
    bool is_yaml = document_parse(text, file, out, err);
    AUTO_JSON json_t *json = NULL;
    struct error not_json;

    if (!json_parse(text, &json, &not_json) || json_equal(json, out->root))
        return is_yaml;
    document_free(out);
    *out = (struct document){.file = file, .root = TAKE(json)};
    return true;
}

static bool check_plan(json_t *terms, struct document *plan, bool has_lines, struct error *err)
{
    AUTO_POLICY struct policy policy = {0};
    AUTO_POLICY struct policy merged = {0};

    return policy_from_json(terms, &policy, err) &&
           ((has_lines && plan->places) || document_name_places(plan, err)) &&
           plan_merge(&policy, plan, "", &merged, err);
}

bool document_read(void *state, const struct request *request, struct reply *reply,
                   struct error *err)
{
    AUTO_DOCUMENT struct document document = {0};
    struct slice text;
    json_t *packed;

    (void)state;
    if (!request_map(request, "text", &text, err))
        return false;
    reply_check(reply, CHECK_POLICY, "lazaret " LAZARET_VERSION);
    if (parse(text, json_get_text(request->args, "file"), &document, err) &&
        document_pack(&document, &packed, err)) {
        reply_data(reply, "document", packed);
        if (!request->policy ||
            check_plan(request->policy, &document, json_get_bool(request->args, "has_lines"), err))
            return true;
    }
    if (err->kind != ERROR_INVALID)
        return false;
    reply_finding(reply, &(struct finding){.rule = CHECK_POLICY}, "%s", err->text);
    return true;
}
