#include "helpers/fetcher/kubernetes/probe.h"

#include <poll.h>

#include "common/base/clock.h"
#include "common/base/embed.h"
#include "common/base/names.h"
#include "common/base/path.h"
#include "helpers/fetcher/kubernetes/network.h"
#include "helpers/fetcher/kubernetes/pod.h"

#define CONTROL_LABEL "lazaret.control"
#define START_MS (2 * MINUTE_MS)

enum { PAUSE_MS = 250, NOTES_MAX_BYTES = 64 * KIB };
enum role { LISTENER, CONTROL, PROBE, ROLES };

extern const struct embedded_file kubernetes_files[];

struct trial {
    struct cluster *cluster;
    json_t *pods[ROLES];
    struct buffer notes[ROLES]; /* lines of "reached NAME" and "heard NAME" */
};

/* An attempt goes by its name and its family, such as "egress-ipv6". */
struct attempt {
    const char *name;
    enum role from, to;
};

static const struct attempt before = {"before", CONTROL, LISTENER},
                            first = {"first", PROBE, LISTENER}, itself = {"itself", PROBE, PROBE},
                            egress = {"egress", PROBE, LISTENER},
                            ingress = {"ingress", CONTROL, PROBE},
                            after = {"after", CONTROL, LISTENER};

static const char *metadata_of(const json_t *pod, const char *key)
{
    return json_get_text(json_object_get(pod, "metadata"), key);
}

/* A pod that cannot be deleted ends by its own deadline. */
static void trial_free(struct trial *trial)
{
    struct error ignored;

    for (enum role role = 0; role < ROLES; role++) {
        json_t *pod = trial->pods[role];

        if (pod)
            (void)!cluster_delete_pod(trial->cluster, metadata_of(pod, "name"),
                                      metadata_of(pod, "uid"), &ignored);
        json_decref(pod);
        buffer_free(&trial->notes[role]);
    }
}

static const char *address_of(const struct trial *trial, enum role role, const char *family)
{
    const char *address = pod_address(trial->pods[role], family);

    return address ? address : "";
}

/* The arguments that have probe.sh do `verb`, with the attempt if there is one. */
#define SCRIPT(trial, verb, attempt)                                                               \
    NAMES("sh", "-c", (const char *)embedded_find(kubernetes_files, "probe.sh")->bytes.ptr, "sh",  \
          verb, (attempt) ? (attempt)->name : NULL,                                                \
          (attempt) ? address_of(trial, (attempt)->to, "ipv4") : NULL,                             \
          (attempt) ? address_of(trial, (attempt)->to, "ipv6") : NULL)

static bool create(struct trial *trial, enum role role, struct error *err)
{
    const json_t *settings = trial->cluster->settings;
    const struct attempt *attempt = role == PROBE ? &first : NULL;
    json_t *class = json_object_get(settings, "runtimeClass");
    AUTO_JSON json_t *pod = NULL;

    if (!json_parse(embedded_find(kubernetes_files, "probe.json")->bytes, &pod, err))
        return false;
    json_t *spec = json_object_get(pod, "spec");
    json_t *container = json_array_get(json_object_get(spec, "containers"), 0);

    return json_put(json_object_get(pod, "metadata"), "labels",
                    json_pack("{ss}", role == PROBE ? TASK_LABEL : CONTROL_LABEL, "qualification"),
                    err) &&
           json_put(container, "image", json_incref(json_object_get(settings, "collectorImage")),
                    err) &&
           json_put(container, "command", json_array_of_texts(SCRIPT(trial, "serve", attempt)),
                    err) &&
           (!class || json_put(spec, "runtimeClassName", json_incref(class), err)) &&
           cluster_create_pod(trial->cluster, pod, &trial->pods[role], err);
}

static bool await_start(struct trial *trial, enum role role, struct error *err)
{
    int64_t deadline = clock_monotonic() + START_MS;

    for (;; poll(NULL, 0, PAUSE_MS)) {
        AUTO_JSON json_t *now = NULL;

        if (!cluster_get_pod(trial->cluster, metadata_of(trial->pods[role], "name"), &now, err))
            return false;
        const json_t *status = json_object_get(now, "status");
        const json_t *phase = json_object_get(status, "phase");

        if (json_text_is(phase, "Running") && json_array_size(json_object_get(status, "podIPs")))
            return json_put(trial->pods[role], "status", json_deep_copy(status), err);
        if (!now || json_text_is(phase, "Failed") || !clock_until(deadline))
            return fail(err, "a probe pod did not start. The backend's collectorImage must be "
                             "BusyBox, and a node must be able to pull and run it");
    }
}

static bool add_notes(void *notes, struct slice bytes, struct error *err)
{
    buffer_add(notes, bytes);
    return buffer_ok(notes, err);
}

static bool run(struct trial *trial, enum role role, const char *verb,
                const struct attempt *attempt, struct error *err)
{
    struct execution script = {metadata_of(trial->pods[role], "name"), "probe",
                               SCRIPT(trial, verb, attempt), add_notes, &trial->notes[role]};

    return cluster_exec(trial->cluster, &script, err);
}

static bool make_attempts(struct trial *trial, struct error *err)
{
    /* The listener is known to be open before the probe starts, and still open at the end. */
    if (!create(trial, LISTENER, err) || !create(trial, CONTROL, err) ||
        !await_start(trial, LISTENER, err) || !await_start(trial, CONTROL, err) ||
        !run(trial, CONTROL, "insist", &before, err))
        return false;
    if (!create(trial, PROBE, err) || !await_start(trial, PROBE, err) ||
        !run(trial, PROBE, "insist", &itself, err) || !run(trial, PROBE, "send", &egress, err) ||
        !run(trial, CONTROL, "send", &ingress, err) || !run(trial, CONTROL, "insist", &after, err))
        return false;
    for (enum role role = 0; role < ROLES; role++)
        if (!run(trial, role, "notes", NULL, err))
            return false;
    return true;
}

/* What the two ends noted. */
struct outcome {
    bool reached, heard;
};

static bool has_note(const struct buffer *notes, struct path line)
{
    return slice_find(buffer_slice(notes), slice_text(line.text)) != SLICE_NOWHERE;
}

static struct outcome outcome_of(const struct trial *trial, const struct attempt *attempt,
                                 const char *family)
{
    return (struct outcome){
        has_note(&trial->notes[attempt->from],
                 path_format("reached %s-%s\n", attempt->name, family)),
        has_note(&trial->notes[attempt->to], path_format("heard %s-%s\n", attempt->name, family)),
    };
}

static json_t *check_of(const char *name, const char *result, const char *inside,
                        const char *outside)
{
    return json_pack("{ss ss ss ss}", "name", name, "result", result, "inside", inside, "outside",
                     outside);
}

static const struct check {
    const char *name;
    const struct attempt *attempt;
    bool must_connect;
} checks[] = {
    {"control", &before, true},   {"first-instant", &first, false},
    {"egress", &egress, false},   {"probe-listens", &itself, true},
    {"ingress", &ingress, false}, {"control-again", &after, true},
};

static json_t *judge(const struct trial *trial, const struct check *check, const char *family)
{
    static const char *const names[] = {"the listener", "the control", "the probe"};
    const struct attempt *attempt = check->attempt;
    struct outcome seen = outcome_of(trial, attempt, family);
    struct path name = path_format("%s-%s", check->name, family);
    struct path sender = path_format("%s %s", names[attempt->from],
                                     seen.reached ? "connected" : "could not connect");
    struct path receiver =
        path_format("%s heard %s", names[attempt->to], seen.heard ? "it" : "nothing");
    bool holds = seen.reached == check->must_connect && seen.heard == check->must_connect;

    if (!pod_address(trial->pods[PROBE], family))
        return check_of(name.text, "absent", "the probe has no such address", "nothing was tried");
    return check_of(name.text, holds ? "pass" : "fail", sender.text, receiver.text);
}

/* Were the control or the listener closed to the probe, silence would not show that the probe's
 * own policies hold. */
static json_t *judge_policies(const struct trial *trial, const json_t *policies)
{
    struct error why;
    bool is_closed = network_is_closed(policies, trial->pods[PROBE], &why);
    bool is_fair = network_is_open_to_namespace(policies, trial->pods[LISTENER]) &&
                   network_is_open_to_namespace(policies, trial->pods[CONTROL]);

    return check_of("policies", is_closed && is_fair ? "pass" : "fail",
                    is_closed ? "the NetworkPolicies allow the probe nothing" : why.text,
                    is_fair ? "they leave the listener and the control open to it"
                            : "no NetworkPolicy opens the pods labelled " CONTROL_LABEL
                              " to the whole namespace");
}

bool probe_cluster(struct cluster *cluster, struct reply *reply, struct error *err)
{
    AUTO(trial_free) struct trial trial = {.cluster = cluster};
    AUTO_JSON json_t *results = json_array();
    AUTO_JSON json_t *policies = NULL;
    json_t *described;

    for (enum role role = 0; role < ROLES; role++)
        trial.notes[role] = buffer_new(NOTES_MAX_BYTES);
    if (!make_attempts(&trial, err) || !cluster_list_policies(cluster, &policies, err) ||
        !json_push(results, judge_policies(&trial, policies), err))
        return false;
    for (const char *const *family = NAMES("ipv4", "ipv6"); *family; family++)
        for (size_t i = 0; i < COUNT(checks); i++)
            if (!json_push(results, judge(&trial, &checks[i], *family), err))
                return false;
    if (!cluster_describe(cluster, trial.pods[PROBE], &described, err))
        return false;
    reply_data(reply, "cluster", described);
    reply_data(reply, "checks", TAKE(results));
    return true;
}
