#include "inspection/evidence.h"

#include "common/policy/plan.h"
#include "common/wire/not_shown.h"

bool policy_digest(const struct policy *policy, struct digest *out, struct error *err)
{
    return digest_json(policy_published(policy), out, err);
}

static json_t *digest_value(const struct digest *digest)
{
    return json_string(digest_format(digest).text);
}

/* Texts that may be a cell's give way to their digest. */
static bool conceal_cells(json_t *settings, struct error *err)
{
    struct digest digest;

    for (const char *const *key = NAMES("skipRows", "keepRows", "missingValues", "example"); *key;
         key++) {
        json_t *value = json_object_get(settings, *key);
        AUTO_JSON json_t *wrapped = json_pack("[O?]", value);

        if (value && !(digest_json(wrapped, &digest, err) &&
                       json_put(settings, *key, digest_value(&digest), err)))
            return false;
    }
    return true;
}

json_t *settings_on_record(const json_t *settings)
{
    AUTO_JSON json_t *record = json_deep_copy(settings);
    struct error ignored;
    const char *name;
    json_t *field;

    json_object_foreach (json_object_get(record, "fields"), name, field)
        if (!conceal_cells(field, &ignored))
            return NULL;
    return conceal_cells(record, &ignored) ? TAKE(record) : NULL;
}

static bool add_file(const struct staging *staging, size_t at, json_t *files, json_t *settled,
                     struct error *err)
{
    AUTO_JSON json_t *file = json_copy(json_array_get(staging->files, at));
    const json_t *settings = json_object_get(file, "settings");
    struct digest digest;

    if (staging->fingerprints && !(fingerprints_get(staging->fingerprints, at, &digest, err) &&
                                   json_put(file, "digest", digest_value(&digest), err)))
        return false;
    return json_push(files, json_incref(file), err) &&
           (!settings || (json_put(file, "settings", settings_on_record(settings), err) &&
                          json_push(settled, json_incref(file), err)));
}

static bool add_found(struct verdict *verdict, const struct policy *policy, struct error *err)
{
    struct digest digest;

    return !json_is_string(json_object_get(policy_published(policy), "inputs")) ||
           (digest_json(json_object_get(policy->document, "inputs"), &digest, err) &&
            json_put(verdict->document, "found_inputs", digest_value(&digest), err));
}

bool evidence_add_inputs(struct verdict *verdict, const struct inspection_order *order,
                         struct error *err)
{
    const struct staging *staging = order->staging;
    json_t *notices = json_object_get(verdict->document, "notices");
    AUTO_JSON json_t *files = json_array();
    AUTO_JSON json_t *settled = json_array();

    for (size_t i = 0; i < json_array_size(staging->files); i++)
        if (!add_file(staging, i, files, settled, err))
            return false;
    for (size_t i = 0; i < staging->count; i++)
        if (staging->inputs[i].notices && json_array_extend(notices, staging->inputs[i].notices))
            return fail_memory(err);
    return json_put(verdict->document, "inputs", files_by_input(files, "digest"), err) &&
           add_found(verdict, order->policy, err) &&
           (!json_array_size(settled) ||
            json_put(verdict->document, "input_settings", TAKE(settled), err));
}

static bool add_plan(struct verdict *verdict, const struct policy *policy, struct error *err)
{
    verdict->plan_queries_rows = plan_queries_rows(policy);
    return !policy->plan_digest || json_put(verdict->document, "plan",
                                            json_pack("{ss sb}", "digest", policy->plan_digest,
                                                      "queries_rows", verdict->plan_queries_rows),
                                            err);
}

static bool add_brief(struct verdict *verdict, const struct policy *policy, struct error *err)
{
    const struct brief *brief = &policy->brief;

    if (!brief->written)
        return !brief->parameters.field_count ||
               fail(err, "the policy's parameters have no values");
    verdict->parameters_select_rows = parameters_select_rows(policy);
    return json_put(verdict->document, BRIEF_KEY, json_deep_copy(brief->written), err) &&
           (!verdict->parameters_select_rows ||
            json_put(verdict->document, "parameters_select_rows", json_true(), err));
}

bool evidence_add_subjects(struct verdict *verdict, const struct inspection_order *order,
                           struct error *err)
{
    const struct snapshot *snapshot = order->snapshot;
    json_t *document = verdict->document;
    struct digest digest;

    if (!policy_digest(order->policy, &digest, err) ||
        !json_put(
            document, "policy",
            json_pack("{ss so}", "name", order->policy->name, "digest", digest_value(&digest)),
            err) ||
        !add_plan(verdict, order->policy, err) || !add_brief(verdict, order->policy, err) ||
        !json_put(document, "classification",
                  json_string(classification_names[order->classification]), err) ||
        !json_put(document, "columns", policy_coverage(order->policy), err))
        return false;
    if (!snapshot->is_frozen)
        return json_put(document, "files", json_array(), err);
    return json_put(document, "snapshot", digest_value(&snapshot->digest), err) &&
           json_put(document, "files", snapshot_listing(snapshot), err);
}

static bool add_not_shown(json_t *file, const json_t *claimed, struct error *err)
{
    AUTO_JSON json_t *words = json_array();

    for (size_t i = 0; i < NOT_SHOWN_COUNT; i++)
        if (json_array_has_text(claimed, not_shown_kinds[i].word) &&
            !json_push(words, json_string(not_shown_kinds[i].word), err))
            return false;
    return !json_array_size(words) || json_put(file, "not_shown", TAKE(words), err);
}

static bool describe_file(json_t *file, const json_t *claim, struct error *err)
{
    enum { MAX_FEATURES = 32 };
    const char *type = json_get_text(claim, "type");
    json_t *words = json_array(), *feature;
    size_t i;

    if (!json_put(file, "features", words, err) ||
        !json_put(file, "type", name_is_valid(type) ? json_string(type) : json_null(), err))
        return false;
    json_array_foreach (json_object_get(claim, "features"), i, feature) {
        const char *word = json_get_text(feature, "feature");

        if (name_is_valid(word) && json_array_size(words) < MAX_FEATURES &&
            !json_array_has_text(words, word) && !json_push(words, json_string(word), err))
            return false;
    }
    return add_not_shown(file, json_object_get(claim, "not_shown"), err);
}

bool evidence_add_types(struct verdict *verdict, const json_t *data, struct error *err)
{
    AUTO_JSON json_t *claims = json_object();
    json_t *item;
    size_t i;

    json_array_foreach (json_object_get(data, "files"), i, item)
        if (json_get_text(item, "name") &&
            !json_put(claims, json_get_text(item, "name"), json_incref(item), err))
            return false;
    json_array_foreach (json_object_get(verdict->document, "files"), i, item)
        if (!describe_file(item, json_object_get(claims, json_get_text(item, "name")), err))
            return false;
    return true;
}

bool evidence_add_withheld(struct verdict *verdict, const struct policy *policy, const json_t *data,
                           struct error *err)
{
    const json_t *claims = json_object_get(data, "withheld");

    if (!json_object_get(verdict->document, "withheld") &&
        !json_put(verdict->document, "withheld", json_object(), err))
        return false;
    for (size_t i = 0; i < policy->output_count; i++) {
        const char *name = policy->outputs[i].pattern;
        json_t *claim = json_object_get(claims, name);

        if (json_is_boolean(claim) &&
            !json_put(json_object_get(verdict->document, "withheld"), name, claim, err))
            return false;
    }
    return true;
}

bool evidence_add_signatures(struct verdict *verdict, const json_t *data, struct error *err)
{
    enum { MAX_WORD = 128 };
    const json_t *claim = json_object_get(data, "signatures");
    json_t *signatures = json_pack(
        "{so so sI}", "source", json_visible(slice_text(json_get_text(claim, "source")), MAX_WORD),
        "version", json_visible(slice_text(json_get_text(claim, "version")), MAX_WORD), "count",
        (json_int_t)json_get_int(claim, "count"));

    return json_put(verdict->document, "signatures", signatures, err);
}
