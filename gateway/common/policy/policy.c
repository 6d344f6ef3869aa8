#include <libgen.h>

#include "common/policy/parse.h"
#include "common/policy/plan.h"

#define POLICY_MAX_BYTES (2 * MIB)

const char *const plan_keys[] = {"title", "tables", "text", "report", NULL};

static bool parse_plan_terms(struct node root, struct policy *policy, struct error *err)
{
    struct node plans = node_get(root, "plans");

    /* Once a plan is merged, its digest stands where `true` did. */
    if (json_is_string(plans.value)) {
        policy->plan_digest = json_string_value(plans.value);
        return true;
    }
    if (!node_bool(plans, &policy->takes_plans, err))
        return false;
    for (const char *const *key = plan_keys; policy->takes_plans && *key; key++)
        if (node_get(root, *key).value)
            return node_fail(node_get(root, *key), err,
                             "with plans: true, each plan brings its own %s. Remove one of the two",
                             *key);
    return !policy->takes_plans || !node_get(root, "outputs").value ||
           node_fail(node_get(root, "outputs"), err,
                     "outputs fixes the question, and plans: true leaves it open. Remove one");
}

static bool parse_heading(struct node root, struct policy *policy, struct error *err)
{
    unsigned classification = CLASS_CONFIDENTIAL;
    uint64_t language = POLICY_LANGUAGE;

    if (!node_quantity(node_get(root, "language"), UNIT_COUNT, 1, POLICY_LANGUAGE, &language,
                       err) ||
        !node_mapping(root,
                      NAMES("language", "name", "description", "classification", "requireObserved",
                            "inputs", "tables", "outputs", "sensitiveData", "report", "release",
                            "retention", "plans", "title", "text", "parameters",
                            node_get(root, BRIEF_KEY).value ? BRIEF_KEY : NULL),
                      err) ||
        !node_choice(node_get(root, "classification"), classification_names, &classification, err))
        return false;
    policy->classification = classification;
    return node_require(node_get(root, "name"), err) &&
           node_name(node_get(root, "name"), &policy->name, err) &&
           node_text(node_get(root, "description"), &policy->description, err) &&
           node_bool(node_get(root, "requireObserved"), &policy->require_observed, err);
}

/* The casts are sound: the tables are in the policy's own arena, and still being built. */
static bool parse_foreign_keys(struct node root, struct policy *policy, struct error *err)
{
    for (size_t i = 0; i < policy->input_count; i++) {
        struct input *input = (struct input *)&policy->inputs[i];

        if (!foreign_keys_parse(input_definition(node_get(root, "inputs"), input->name), policy,
                                (struct foreign_key){.input = input}, &input->schema, err))
            return false;
        struct schema *disguised = (struct schema *)input->disguised;

        if (disguised) {
            disguised->foreign_keys = input->schema.foreign_keys;
            disguised->foreign_key_count = input->schema.foreign_key_count;
        }
    }
    for (size_t i = 0; i < policy->output_count; i++) {
        struct output *output = (struct output *)&policy->outputs[i];

        if (!foreign_keys_parse(output_definition(root, output), policy,
                                (struct foreign_key){.output = output}, &output->schema, err))
            return false;
    }
    return true;
}

static bool build(struct document *document, const char *folder, struct policy *out,
                  struct error *err)
{
    struct node root = node_root(document);

    out->document = json_incref(document->root);
    return parse_heading(root, out, err) && brief_parse(root, out, err) &&
           parse_plan_terms(root, out, err) && references_inline(document, folder, err) &&
           inputs_parse(node_get(root, "inputs"), out, err) &&
           (out->takes_plans || outputs_parse(root, out, err)) &&
           parse_foreign_keys(root, out, err) && rules_parse(root, out, err) &&
           coverage_settle(out, err) &&
           sensitive_parse(node_get(root, "sensitiveData"), out->outputs, out->output_count,
                           &out->arena, &out->sensitive, err) &&
           report_parse(root, out->outputs, out->output_count, &out->arena, &out->report, err) &&
           brief_finish(root, out, err) && release_parse(root, out, err);
}

/* Every request to a worker carries the whole document, with the files that it names. */
static bool check_size(const struct document *document, struct error *err)
{
    AUTO_BUFFER struct buffer text = buffer_new(POLICY_MAX_BYTES);
    AUTO_JSON json_t *again = NULL;

    if (!json_write(document->root, &text, err))
        return node_fail(node_root(document), err, "with its schemas, a policy may have at most %s",
                         units_format(UNIT_BYTES, POLICY_MAX_BYTES).text);
    return json_parse(buffer_slice(&text), &again, err) ||
           node_fail(node_root(document), err,
                     "with its schemas, a policy may nest at most %d deep", JSON_MAX_DEPTH);
}

/* What is stored always says which version of the language it is in. */
static bool build_from_text(struct document *document, const char *folder, struct policy *out,
                            struct error *err)
{
    bool takes_plans; /* an owner cannot write a plan's digest */
    struct node brief = node_get(node_root(document), BRIEF_KEY);

    if (brief.value)
        return node_fail(brief, err, "a brief comes with each task. Declare parameters instead");
    return node_bool(node_get(node_root(document), "plans"), &takes_plans, err) &&
           build(document, folder, out, err) && check_size(document, err) &&
           json_put(out->document, "language", json_integer(POLICY_LANGUAGE), err);
}

bool policy_build(struct document *document, struct policy *out, struct error *err)
{
    return build(document, NULL, out, err);
}

bool policy_read(struct document *document, struct policy *out, struct error *err)
{
    return build_from_text(document, NULL, out, err);
}

bool policy_load(const char *path, struct policy *out, struct error *err)
{
    AUTO_DOCUMENT struct document document = {0};
    AUTO_FREE char *copy = strdup(path);

    if (!copy)
        return fail_memory(err);
    return document_load(path, &document, err) &&
           build_from_text(&document, dirname(copy), out, err);
}

bool policy_parse(struct slice yaml, const char *file, struct policy *out, struct error *err)
{
    AUTO_DOCUMENT struct document document = {0};

    return document_parse(yaml, file, &document, err) && build_from_text(&document, NULL, out, err);
}

bool policy_from_json(json_t *document, struct policy *out, struct error *err)
{
    struct document stored = {.file = "policy", .root = document};

    return build(&stored, NULL, out, err);
}

void policy_free(struct policy *policy)
{
    json_release(&policy->document);
    json_release(&policy->published);
    arena_free(&policy->arena);
    *policy = (struct policy){0};
}
