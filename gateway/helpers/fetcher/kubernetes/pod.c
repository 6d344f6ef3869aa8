#include "helpers/fetcher/kubernetes/pod.h"

#include "common/base/embed.h"
#include "common/base/names.h"
#include "common/base/path.h"

#define refuse(err, ...) fail_as(err, ERROR_BAD_INPUT, __VA_ARGS__)

extern const struct embedded_file kubernetes_files[];

/* Network plugins and runtimes take orders from annotations, such as to add an interface that no
 * NetworkPolicy covers. These only describe. */
#define NOTES                                                                                      \
    NAMES("kubectl.kubernetes.io/", "batch.kubernetes.io/", "kubernetes.io/limit-ranger",          \
          "cluster-autoscaler.kubernetes.io/", "karpenter.sh/",                                    \
          "cni.projectcalico.org/containerID", "cni.projectcalico.org/podIP",                      \
          "k8s.v1.cni.cncf.io/network-status")

/* For a setting that people have without having asked for it. */
static const char *advice_for(const char *place)
{
    struct slice text = slice_text(place);

    if (slice_ends_with(text, SLICE(".projected")) ||
        slice_is(text, "spec.automountServiceAccountToken"))
        return "It may have no service-account token: set automountServiceAccountToken: false";
    if (slice_is(text, "spec.restartPolicy"))
        return "Set it to Never";
    if (slice_ends_with(text, SLICE(".restartPolicy")))
        return "No container may run beside the job";
    return "Start it without";
}

/* An empty object is not empty here: as a volume's source, it says what kind of volume that is. */
static bool is_unset(const json_t *value)
{
    return json_is_null(value) || json_is_false(value) || json_text_is(value, "") ||
           (json_is_array(value) && !json_array_size(value));
}

static bool is_one_of(const json_t *value, struct slice words)
{
    struct slice word;

    while (words.len) {
        slice_split(&words, '|', &word);
        if (slice_is(word, json_string_value(value)))
            return true;
    }
    return false;
}

/* `shape` is NULL for a member that the allowlist lacks. */
/* NOLINTNEXTLINE(misc-no-recursion): no deeper than the allowlist is */
static bool check_shape(const json_t *allowed, const json_t *shape, json_t *value,
                        const char *place, struct error *err)
{
    const char *words = json_string_value(shape), *key;
    json_t *inner;
    size_t i;

    if (words && words[0] == '@')
        return check_shape(allowed, json_object_get(allowed, &words[1]), value, place, err);
    if (json_is_true(shape) || is_unset(value) || (words && is_one_of(value, slice_text(words))))
        return true;
    if (!shape || words || json_typeof(shape) != json_typeof(value))
        return refuse(err, "has %.200s, which is not known to keep it isolated. %s", place,
                      advice_for(place));
    json_array_foreach (value, i, inner)
        if (!check_shape(allowed, json_array_get(shape, 0), inner,
                         path_format("%s[%zu]", place, i).text, err))
            return false;
    json_object_foreach (value, key, inner)
        if (!check_shape(allowed, json_object_get(shape, key), inner,
                         path_format("%s.%.80s", place, key).text, err))
            return false;
    return true;
}

static bool is_note(const char *key, const json_t *settings)
{
    for (const char *const *start = NOTES; *start; start++)
        if (slice_starts_with(slice_text(key), slice_text(*start)))
            return true;
    return json_array_has_text(json_object_get(settings, "allowAnnotations"), key);
}

static bool check_annotations(const json_t *pod, const json_t *settings, struct error *err)
{
    const char *key;
    json_t *value;

    json_object_foreach (json_object_get(json_object_get(pod, "metadata"), "annotations"), key,
                         value)
        if (!is_note(key, settings))
            return refuse(err,
                          "has the annotation %.200s, which may be an order to a network plugin or "
                          "runtime. Start it without, or name it in the backend's allowAnnotations",
                          key);
    return true;
}

/* Kubernetes by default applies no seccomp filter, and leaves a container the raw sockets with
 * which it could go round a NetworkPolicy. */
static bool check_confinement(const json_t *spec, const char *list, struct error *err)
{
    const json_t *shared = json_object_get(spec, "securityContext");
    json_t *container;
    size_t i;

    json_array_foreach (json_object_get(spec, list), i, container) {
        const json_t *own = json_object_get(container, "securityContext");
        const json_t *dropped = json_object_get(json_object_get(own, "capabilities"), "drop");

        if (!json_is_object(json_object_get(own, "seccompProfile")) &&
            !json_is_object(json_object_get(shared, "seccompProfile")))
            return refuse(err, "has no seccomp filter. Give its securityContext "
                               "seccompProfile: {type: RuntimeDefault}");
        if (!json_array_has_text(dropped, "ALL") ||
            !json_is_false(json_object_get(own, "allowPrivilegeEscalation")))
            return refuse(err,
                          "leaves privileges to spec.%s[%zu]. Give its securityContext "
                          "allowPrivilegeEscalation: false and capabilities: {drop: [ALL]}",
                          list, i);
    }
    return true;
}

/* Even a read-only volume can be a way out, through a socket in it. */
static bool check_claims(const json_t *spec, const json_t *settings, struct error *err)
{
    json_t *volume;
    size_t i;

    json_array_foreach (json_object_get(spec, "volumes"), i, volume) {
        const json_t *claim = json_object_get(volume, "persistentVolumeClaim");
        const char *name = json_get_text(claim, "claimName");

        if (claim && !(name && json_get_bool(claim, "readOnly") &&
                       json_array_has_text(json_object_get(settings, "allowClaims"), name)))
            return refuse(err,
                          "has a claim, spec.volumes[%zu], that is not both readOnly and one of "
                          "the backend's allowClaims",
                          i);
    }
    return true;
}

static bool is_empty_dir(const json_t *spec, const json_t *name)
{
    json_t *volume;
    size_t i;

    json_array_foreach (json_object_get(spec, "volumes"), i, volume)
        if (json_equal(json_object_get(volume, "name"), name))
            return json_is_object(json_object_get(volume, "emptyDir"));
    return false;
}

/* Its tar must be the operator's, and nothing of the job's may run in it. */
static bool check_collector(const json_t *spec, const json_t *settings, struct error *err)
{
    const json_t *containers = json_object_get(spec, "containers");
    const json_t *collector = json_array_get(containers, 0);
    const json_t *command = json_object_get(collector, "command");
    const json_t *mounts = json_object_get(collector, "volumeMounts");
    const json_t *mount = json_array_get(mounts, 0);
    const char *image = json_get_text(settings, "collectorImage");

    if (!json_text_is(json_object_get(collector, "image"), image) ||
        json_array_size(command) != 2 || !json_text_is(json_array_get(command, 0), "sleep"))
        return refuse(err,
                      "has a collector that is not the image %s with the command "
                      "[sleep, SECONDS]",
                      image);
    if (json_array_size(mounts) != 1 || !json_get_bool(mount, "readOnly") ||
        !json_text_is(json_object_get(mount, "mountPath"), OUTPUTS) ||
        !is_empty_dir(spec, json_object_get(mount, "name")))
        return refuse(err,
                      "has a collector whose one mount is not an emptyDir, read-only, at " OUTPUTS);
    return true;
}

static bool check_layout(const json_t *spec, const json_t *settings, struct error *err)
{
    struct slice class = slice_text(json_get_text(settings, "runtimeClass"));

    if (json_array_size(json_object_get(spec, "containers")) != 1 ||
        !json_array_size(json_object_get(spec, "initContainers")))
        return refuse(err, "has a container that runs beside the job. Make the job the last init "
                           "container, and the collector the only container");
    if (!slice_is(class, json_get_text(spec, "runtimeClassName")))
        return refuse(err, "has another runtimeClassName than the backend's runtimeClass, %.*s",
                      SLICE_ARGS(class.len ? class : SLICE("which is not set")));
    return true;
}

bool pod_check(const json_t *pod, const json_t *settings, struct error *err)
{
    json_t *spec = json_object_get(pod, "spec");
    AUTO_JSON json_t *allowed = NULL;

    return json_parse(embedded_find(kubernetes_files, "allowed.json")->bytes, &allowed, err) &&
           check_layout(spec, settings, err) &&
           check_shape(allowed, json_object_get(allowed, "spec"), spec, "spec", err) &&
           check_annotations(pod, settings, err) &&
           check_confinement(spec, "initContainers", err) &&
           check_confinement(spec, "containers", err) && check_claims(spec, settings, err) &&
           check_collector(spec, settings, err);
}

const char *pod_image_digest(const char *id)
{
    return id ? strstr(id, "sha256:") : NULL;
}

bool pod_image_is_allowed(const char *id, const json_t *settings)
{
    const json_t *images = json_object_get(settings, "images");

    return !images || (pod_image_digest(id) && json_array_has_text(images, pod_image_digest(id)));
}
