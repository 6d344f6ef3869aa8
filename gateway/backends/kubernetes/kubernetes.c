#include "backends/kubernetes/kubernetes.h"

#include "backends/kubernetes/connection.h"
#include "backends/type.h"
#include "common/base/io.h"
#include "common/base/path.h"
#include "state/node/program.h"

static const struct setting settings[] = {
    {"namespace", SETTING_TEXT, .is_required = true},
    {"collectorImage", SETTING_TEXT, .is_required = true},
    {"kubeconfigFile", .kind = SETTING_PATH},
    {"context", .kind = SETTING_TEXT},
    {"server", .kind = SETTING_TEXT},
    {"tokenFile", SETTING_FILE, .name = "token"},
    {"caFile", SETTING_FILE, .name = "ca"},
    {"runtimeClass", .kind = SETTING_TEXT},
    {"images", .kind = SETTING_LIST},
    {"allowClaims", .kind = SETTING_LIST},
    {"allowAnnotations", .kind = SETTING_LIST},
    {"wait", .kind = SETTING_DURATION},
    PROGRAM_SETTINGS,
    {0},
};

static bool check(const struct config *config, struct node node, json_t *values, struct error *err)
{
    const char *name;

    return node_name(node_get(node, "namespace"), &name, err) &&
           connection_read(node, values, err) && program_check(config, node, values, err);
}

/* `*printed` stays -1 unless the kubeconfig has a credential plugin. Only the fetcher reads it. */
static bool run_plugin(struct pull *pull, int *printed, struct error *err)
{
    json_t *plugin = json_object_get(pull->settings, "plugin");
    AUTO_CLOSE int errors = -1;

    if (!plugin)
        return true;
    if (!io_memory_file(printed, err) || !program_open_log(pull->settings, &errors, err))
        return false;
    struct order order = {"invoker", "invoke", .args = plugin,
                          .writes =
                              FILES({"spool", *printed}, {errors >= 0 ? "stderr" : NULL, errors})};

    if (!pull_call(pull, order, NULL, err))
        return fail_within(err, "the kubeconfig's credential plugin");
    if (pull->instance->code)
        pull->instance->code = CODE_BACKEND_UNAVAILABLE; /* whatever it says, the pod is unseen */
    return true;
}

/* With `snapshot`, the operation writes the tar to unpack. Otherwise `data` is as for pull_call. */
static bool call_cluster(struct pull *pull, const char *operation, json_t **data,
                         struct snapshot *snapshot, struct error *err)
{
    AUTO_CLOSE int credential = -1;

    if (!run_plugin(pull, &credential, err))
        return false;
    /* The fetcher gets what the plugin issued, and never what the plugin was given. */
    for (const char *const *key = NAMES("plugin", "environment", "secrets", "secretFiles"); *key;
         key++)
        json_object_del(pull->settings, *key);
    struct order order = {"fetcher", operation,
                          .reads = FILES({credential >= 0 ? "credential" : NULL, credential})};

    return pull->instance->code ||
           (snapshot ? pull_tar(pull, order, snapshot, err) : pull_call(pull, order, data, err));
}

/* `data` is the fetcher's. NULL if that lacks a part. */
static json_t *describe_basis(const struct pull *pull, const json_t *data)
{
    const json_t *cluster = json_object_get(data, "cluster");
    struct digest authority;
    struct error ignored;

    if (!digest_bytes(slice_text(json_get_text(pull->settings, "ca")), &authority, &ignored))
        return NULL;
    return json_pack("{ss ss ss ss? ss sb sb}", "server", json_get_text(pull->settings, "server"),
                     "authority", digest_format(&authority).text, "namespace",
                     json_get_text(pull->settings, "namespace"), "runtime_class",
                     json_get_text(pull->settings, "runtimeClass"), "version",
                     json_get_text(cluster, "version"), "ipv4", json_get_bool(cluster, "ipv4"),
                     "ipv6", json_get_bool(cluster, "ipv6"));
}

/* No profile can have this name. */
static struct path subject_name(const struct pull *pull)
{
    return path_format("backend:%s", pull->backend);
}

/* Adds `qualification` to `pod` if its isolation counts as observed, and otherwise `unobserved`,
 * which says why not. */
static bool judge_isolation(struct pull *pull, const json_t *data, json_t *pod, struct error *err)
{
    AUTO_QUALIFICATION struct qualification qualification = {0};
    AUTO_JSON json_t *basis = describe_basis(pull, data);
    struct path name = subject_name(pull);
    const char *open = json_get_text(data, "open");

    if (open)
        return json_put(pod, "unobserved", json_string(open), err);
    if (!qualification_recall(pull->job->gateway->store,
                              &(struct qualified){name.text, .basis = basis}, &qualification, err))
        return false;
    if (qualification.evidence)
        return json_put(pod, "qualification", json_string(qualification.digest.text), err);
    return json_put(pod, "unobserved",
                    json_sprintf("the cluster has not passed `lazaret qualify --backend %s`, so it "
                                 "may enforce no NetworkPolicy",
                                 pull->backend),
                    err);
}

static bool stop(struct pull *pull, struct error *err)
{
    struct instance *instance = pull->instance;
    AUTO_JSON json_t *data = NULL;

    if (!call_cluster(pull, "kubernetes-stop", &data, NULL, err))
        return false;
    json_t *pod = json_object_get(data, "pod");

    if (!json_is_object(pod))
        return instance->code || fail(err, "the cluster did not describe the pod");
    if ((instance->is_early = json_get_bool(data, "waiting")))
        return fail(err, "the pod's job has not ended, or its collector has not started");
    if (json_get_bool(data, "failed"))
        instance_reject(instance, CODE_JOB_FAILED, "its container exited with %d",
                        (int)json_get_int(pod, "exit_code"));
    json_object_del(pod, "qualification");
    return (instance->code || judge_isolation(pull, data, pod, err)) &&
           pull_record_producer(pull, !instance->code,
                                json_object_get(pod, "qualification") != NULL, pod, err);
}

static bool collect(struct pull *pull, struct snapshot *out, struct error *err)
{
    return json_put(pull->settings, "pod", json_incref(pull->instance->producer), err) &&
           call_cluster(pull, "kubernetes-read", NULL, out, err);
}

static bool dispose(struct pull *pull, struct error *err)
{
    return json_put(pull->settings, "pod", json_incref(pull->instance->producer), err) &&
           call_cluster(pull, "kubernetes-remove", NULL, NULL, err);
}

const struct pull_type kubernetes_type = {"kubernetes", settings, true,   check,
                                          stop,         collect,  dispose};

bool kubernetes_qualify(struct pull *pull, struct qualification *out, struct error *err)
{
    AUTO_JSON json_t *data = NULL;

    if (!call_cluster(pull, "kubernetes-qualify", &data, NULL, err))
        return false;
    if (pull->instance->code)
        return fail_as(err, ERROR_UNAVAILABLE, "%s", pull->instance->reason);
    AUTO_JSON json_t *basis = describe_basis(pull, data);
    json_t *checks = json_object_get(data, "checks");
    struct path name = subject_name(pull);

    return (json_array_size(checks) || fail(err, "the probes gave no result")) &&
           qualification_record(pull->job->gateway->store,
                                &(struct qualified){name.text, .basis = basis}, checks, out, err);
}
