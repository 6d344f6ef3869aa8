#include "helpers/fetcher/kubernetes/steps.h"

#include "common/base/names.h"
#include "common/wire/fetch.h"
#include "helpers/fetcher/kubernetes/network.h"
#include "helpers/fetcher/kubernetes/pod.h"
#include "helpers/fetcher/kubernetes/probe.h"

/* A pod as the kubelet reports it. Everything is borrowed, and any part may be NULL. */
struct report {
    const json_t *metadata, *spec, *status;
    const json_t *steps;     /* the statuses of the init containers */
    const json_t *job;       /* that of the last, or of the first that failed */
    const json_t *collector; /* its status */
};

static const json_t *state_of(const json_t *container, const char *state)
{
    return json_object_get(json_object_get(container, "state"), state);
}

static int64_t exit_code_of(const json_t *container)
{
    return json_get_int(state_of(container, "terminated"), "exitCode");
}

static struct report report_of(const json_t *pod)
{
    const json_t *status = json_object_get(pod, "status");
    struct report out = {
        json_object_get(pod, "metadata"),
        json_object_get(pod, "spec"),
        status,
        json_object_get(status, "initContainerStatuses"),
        .collector = json_array_get(json_object_get(status, "containerStatuses"), 0),
    };

    for (size_t i = 0; i < json_array_size(out.steps) && !exit_code_of(out.job); i++)
        out.job = json_array_get(out.steps, i);
    return out;
}

static bool has_job_ended(const struct report *pod)
{
    for (size_t i = 0; i < json_array_size(json_object_get(pod->spec, "initContainers")); i++)
        if (!state_of(json_array_get(pod->steps, i), "terminated"))
            return false;
    return true;
}

static bool is_over(const struct report *pod)
{
    return names_find(NAMES("Succeeded", "Failed"), json_get_text(pod->status, "phase")) >= 0;
}

/* The containers' messages are left out: the job writes those. */
static json_t *describe(const struct report *pod)
{
    return json_pack(
        "{ss? ss? ss? ss? ss? ss? sI ss? ss? ss?}", "id", json_get_text(pod->metadata, "uid"),
        "namespace", json_get_text(pod->metadata, "namespace"), "node",
        json_get_text(pod->spec, "nodeName"), "image", json_get_text(pod->job, "image"),
        "image_digest", pod_image_digest(json_get_text(pod->job, "imageID")), "runtime_class",
        json_get_text(pod->spec, "runtimeClassName"), "exit_code",
        (json_int_t)exit_code_of(pod->job), "started",
        json_get_text(state_of(pod->job, "terminated"), "startedAt"), "collector",
        json_get_text(pod->collector, "containerID"), "collector_digest",
        pod_image_digest(json_get_text(pod->collector, "imageID")));
}

/* What only shows once the job has ended. NULL if there is nothing. */
static const char *history_problem(const struct report *pod, const json_t *settings)
{
    const json_t *own = json_object_get(pod->collector, "imageID");
    json_t *step;
    size_t i;

    if (is_over(pod))
        return "has ended, and its outputs with it. Its collector must sleep, and its "
               "activeDeadlineSeconds last, until the pull";
    /* A container whose image is changed is started again, whatever the restartPolicy. */
    if (json_get_int(pod->collector, "restartCount"))
        return "has a collector that was started again";
    json_array_foreach (pod->steps, i, step)
        if (!pod_image_is_allowed(json_get_text(step, "imageID"), settings) &&
            (step == pod->job || !json_equal(json_object_get(step, "imageID"), own)))
            return "ran an image that is not one of the backend's `images`";
    return NULL;
}

static bool report_network(struct cluster *cluster, const json_t *pod, struct reply *reply,
                           struct error *err)
{
    AUTO_JSON json_t *policies = NULL;
    json_t *described;
    struct error why;

    if (!cluster_list_policies(cluster, &policies, err) ||
        !cluster_describe(cluster, pod, &described, err))
        return false;
    reply_data(reply, "cluster", described);
    if (!network_is_closed(policies, pod, &why))
        reply_data(reply, "open", json_visible(slice_text(why.text), sizeof why.text));
    return true;
}

static bool stop(struct cluster *cluster, const struct request *request, struct reply *reply,
                 struct error *err)
{
    const char *task = json_get_text(request->args, "task");
    AUTO_JSON json_t *pod = NULL;

    if (!cluster_get_pod(cluster, json_get_text(request->args, "ref"), &pod, err))
        return false;
    struct report seen = report_of(pod);

    if (!json_text_is(json_object_get(json_object_get(seen.metadata, "labels"), TASK_LABEL),
                      task) ||
        json_get_text(seen.metadata, "deletionTimestamp"))
        return fetch_refuse(reply, CODE_NO_REFERENCE,
                            "no pod of that name has the label " TASK_LABEL "=%s", task);
    reply_data(reply, "pod", describe(&seen));
    if (!pod_check(pod, request->args, err))
        return err->kind == ERROR_BAD_INPUT &&
               fetch_refuse(reply, CODE_PRODUCER_REFUSED, "the pod %s", err->text);
    bool is_ready = has_job_ended(&seen) && state_of(seen.collector, "running");

    if (exit_code_of(seen.job) || !(is_ready || is_over(&seen))) {
        reply_data(reply, exit_code_of(seen.job) ? "failed" : "waiting", json_true());
        return true;
    }
    const char *problem = history_problem(&seen, request->args);

    return problem ? fetch_refuse(reply, CODE_PRODUCER_REFUSED, "the pod %s", problem)
                   : report_network(cluster, pod, reply, err);
}

/* A command is addressed to a pod's name, which another pod could have taken. */
static bool find_unchanged(struct cluster *cluster, json_t **out, struct error *err)
{
    const json_t *seen = json_object_get(cluster->settings, "pod");

    if (!cluster_get_pod(cluster, json_get_text(cluster->settings, "ref"), out, err))
        return false;
    struct report now = report_of(*out);

    if (!json_equal(json_object_get(now.metadata, "uid"), json_object_get(seen, "id")) ||
        !json_equal(json_object_get(now.collector, "containerID"),
                    json_object_get(seen, "collector")) ||
        !state_of(now.collector, "running") || !pod_check(*out, cluster->settings, err))
        json_release(out);
    return true;
}

static bool read_outputs(struct cluster *cluster, const struct request *request,
                         struct reply *reply, struct error *err)
{
    AUTO_JSON json_t *pod = NULL;
    struct spool spool;

    if (!spool_open(request, &spool, err) || !find_unchanged(cluster, &pod, err))
        return false;
    struct execution tar = {json_get_text(request->args, "ref"),
                            json_get_text(report_of(pod).collector, "name"),
                            NAMES("tar", "-c", "-f", "-", "-C", OUTPUTS, "."), spool_add, &spool};

    if (pod && !cluster_exec(cluster, &tar, err))
        return spool_report_overflow(&spool, reply);
    if (pod && !find_unchanged(cluster, &pod, err))
        return false;
    return pod || fetch_refuse(reply, CODE_OUTPUTS_CHANGED,
                               "the pod was changed, or deleted, while it was read");
}

static bool remove_pod(struct cluster *cluster, const struct request *request, struct reply *reply,
                       struct error *err)
{
    (void)reply;
    return cluster_delete_pod(cluster, json_get_text(request->args, "ref"),
                              json_get_text(json_object_get(request->args, "pod"), "id"), err);
}

static bool qualify(struct cluster *cluster, const struct request *request, struct reply *reply,
                    struct error *err)
{
    (void)request;
    return probe_cluster(cluster, reply, err);
}

/* A credential that the cluster refuses is not worth another try. */
static bool in_cluster(bool (*step)(struct cluster *, const struct request *, struct reply *,
                                    struct error *),
                       const struct request *request, struct reply *reply, struct error *err)
{
    AUTO_CLUSTER struct cluster cluster = {0};

    if (cluster_open(request, &cluster, err) && step(&cluster, request, reply, err))
        return true;
    return err->kind == ERROR_FORBIDDEN &&
           fetch_refuse(reply, CODE_BACKEND_UNAVAILABLE,
                        "%s. The operator should check the backend's credential and its Role",
                        err->text);
}

bool kubernetes_stop(void *state, const struct request *request, struct reply *reply,
                     struct error *err)
{
    (void)state;
    return in_cluster(stop, request, reply, err);
}

bool kubernetes_read(void *state, const struct request *request, struct reply *reply,
                     struct error *err)
{
    (void)state;
    return in_cluster(read_outputs, request, reply, err);
}

bool kubernetes_remove(void *state, const struct request *request, struct reply *reply,
                       struct error *err)
{
    (void)state;
    return in_cluster(remove_pod, request, reply, err);
}

bool kubernetes_qualify(void *state, const struct request *request, struct reply *reply,
                        struct error *err)
{
    (void)state;
    return in_cluster(qualify, request, reply, err);
}
