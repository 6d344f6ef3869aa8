#include "helpers/fetcher/kubernetes/network.h"

#include "common/base/names.h"

static const struct direction {
    const char *type, *rules, *peers;
} directions[] = {{"Egress", "egress", "to"}, {"Ingress", "ingress", "from"}};

/* In rising order, so that a selector matches as well as its worst term. */
enum match { MATCH_NO, MATCH_UNKNOWN, MATCH_YES };

static enum match match_term(const json_t *term, const json_t *labels)
{
    const char *key = json_get_text(term, "key");
    const char *value = key ? json_get_text(labels, key) : NULL;
    bool is_listed = value && json_array_has_text(json_object_get(term, "values"), value);
    const bool holds[] = {is_listed, !is_listed, value != NULL, value == NULL};
    int position =
        names_find(NAMES("In", "NotIn", "Exists", "DoesNotExist"), json_get_text(term, "operator"));

    if (position < 0)
        return MATCH_UNKNOWN;
    return holds[position] ? MATCH_YES : MATCH_NO;
}

/* An empty selector matches every pod. */
static enum match match_selector(const json_t *selector, const json_t *labels)
{
    enum match worst = MATCH_YES;
    const char *key;
    json_t *item;
    size_t i;

    json_object_foreach (json_object_get(selector, "matchLabels"), key, item)
        if (!json_equal(item, json_object_get(labels, key)))
            return MATCH_NO;
    json_array_foreach (json_object_get(selector, "matchExpressions"), i, item)
        if (match_term(item, labels) < worst)
            worst = match_term(item, labels);
    return worst;
}

static enum match match_policy(const json_t *policy, const struct direction *direction,
                               const json_t *pod)
{
    const json_t *spec = json_object_get(policy, "spec");

    if (!json_array_has_text(json_object_get(spec, "policyTypes"), direction->type))
        return MATCH_NO;
    return match_selector(json_object_get(spec, "podSelector"),
                          json_object_get(json_object_get(pod, "metadata"), "labels"));
}

/* The API gives every time in UTC and to the second, so they sort as text. */
static bool is_by(const char *time, const char *limit)
{
    return time && limit && strcmp(time, limit) <= 0;
}

static bool was_settled_by(const json_t *metadata, const char *limit)
{
    json_t *change;
    size_t i;

    json_array_foreach (json_object_get(metadata, "managedFields"), i, change)
        if (json_get_int(metadata, "generation") > 1 &&
            !is_by(json_get_text(change, "time"), limit))
            return false;
    return is_by(json_get_text(metadata, "creationTimestamp"), limit);
}

/* A pod that no policy selects for a direction is open in it. One that several select may do what
 * any of them allows. */
static bool is_closed_to(const struct direction *direction, const json_t *policies,
                         const json_t *pod, struct error *why)
{
    const json_t *own = json_object_get(pod, "metadata");
    bool is_closed = false;
    json_t *policy;
    size_t i;

    json_array_foreach (policies, i, policy) {
        const json_t *spec = json_object_get(policy, "spec");
        const json_t *metadata = json_object_get(policy, "metadata");
        enum match match = match_policy(policy, direction, pod);

        if (match == MATCH_NO)
            continue;
        if (json_array_size(json_object_get(spec, direction->rules)))
            return fail(why, "the NetworkPolicy %.*s allows the pod some %s",
                        SLICE_ARGS(slice_text(json_get_text(metadata, "name"))), direction->rules);
        is_closed |=
            match == MATCH_YES && was_settled_by(metadata, json_get_text(own, "creationTimestamp"));
    }
    return is_closed || fail(why, "no NetworkPolicy has denied the pod %s since before it was made",
                             direction->rules);
}

bool network_is_closed(const json_t *policies, const json_t *pod, struct error *why)
{
    for (size_t i = 0; i < COUNT(directions); i++)
        if (!is_closed_to(&directions[i], policies, pod, why))
            return false;
    return true;
}

/* A rule with no ports is for all ports, and one with no peers for all peers. */
static bool admits_namespace(const json_t *rules, const char *peers_key)
{
    AUTO_JSON json_t *every_pod = json_pack("{s{}}", "podSelector");
    json_t *rule;
    size_t i;

    json_array_foreach (rules, i, rule) {
        const json_t *peers = json_object_get(rule, peers_key);
        bool admits = !json_array_size(peers);

        for (size_t at = 0; at < json_array_size(peers); at++)
            admits |= json_equal(json_array_get(peers, at), every_pod);
        if (admits && !json_array_size(json_object_get(rule, "ports")))
            return true;
    }
    return false;
}

static bool is_open_to(const struct direction *direction, const json_t *policies, const json_t *pod)
{
    bool is_selected = false;
    json_t *policy;
    size_t i;

    json_array_foreach (policies, i, policy) {
        const json_t *rules = json_object_get(json_object_get(policy, "spec"), direction->rules);
        enum match match = match_policy(policy, direction, pod);

        if (match == MATCH_YES && admits_namespace(rules, direction->peers))
            return true;
        is_selected |= match != MATCH_NO;
    }
    return !is_selected;
}

bool network_is_open_to_namespace(const json_t *policies, const json_t *pod)
{
    for (size_t i = 0; i < COUNT(directions); i++)
        if (!is_open_to(&directions[i], policies, pod))
            return false;
    return true;
}
