#include "helpers/fetcher/settings.h"

#include <stdio.h>

#include "common/base/names.h"

#define EXTRAS "has added capabilities or devices. Start it without --cap-add, --device or --gpus"
#define SHARED "shares its processes or IPC. Start it without --pid or --ipc"
#define SHARED_NAMESPACE                                                                           \
    "shares a namespace with the host. Start it with --cgroupns private, and without --userns "    \
    "host or --uts"
#define UNCONFINED "has its confinement turned off. Start it without that --security-opt"
#define LOGS_AWAY                                                                                  \
    "sends its output to a log driver or path that may be off the host. Start it with "            \
    "--log-driver none or json-file"

#define OWN NAMES("", "private")
/* These run a container as it is described. Others, such as nvidia, add to it. */
#define PLAIN_RUNTIMES                                                                             \
    NAMES("runc", "io.containerd.runc.v2", "crun", "youki", "runsc", "io.containerd.runsc.v1",     \
          "kata", "kata-runtime", "io.containerd.kata.v2")
/* Limits on resources, what needs a network, and the mounts, which are judged one by one. */
#define HARMLESS                                                                                   \
    NAMES("AutoRemove", "Binds", "CapDrop", "CgroupParent", "ConsoleSize", "ContainerIDFile",      \
          "ExtraHosts", "GroupAdd", "Init", "Links", "Mounts", "NanoCpus", "PidsLimit",            \
          "PortBindings", "PublishAllPorts", "ReadonlyRootfs", "RestartPolicy", "ShmSize",         \
          "StorageOpt", "Sysctls", "Tmpfs", "Ulimits", "VolumeDriver", "VolumesFrom")
#define HARMLESS_STARTS NAMES("Blkio", "Cpu", "Dns", "IOMaximum", "KernelMemory", "Memory", "Oom")

static bool is_among(const char *text, const char *const *names)
{
    return text && names_find(names, text) >= 0;
}

static bool starts_among(const char *text, const char *const *starts)
{
    for (; *starts; starts++)
        if (slice_starts_with(slice_text(text), slice_text(*starts)))
            return true;
    return false;
}

static bool is_empty(const json_t *value)
{
    return !json_is_true(value) && !json_string_length(value) && !json_array_size(value) &&
           !json_object_size(value) && !json_integer_value(value) && !json_is_real(value);
}

static bool is_false(const json_t *value)
{
    return json_is_false(value);
}

/* Docker gives a seccomp profile's text, and Podman its path. */
static bool is_filter(struct slice profile)
{
    AUTO_JSON json_t *rules = NULL;
    struct error ignored;

    if (!slice_starts_with(slice_trim(profile), SLICE("{")))
        return profile.len && !slice_is(profile, "unconfined");
    return json_parse(profile, &rules, &ignored) &&
           starts_among(json_get_text(rules, "defaultAction"),
                        NAMES("SCMP_ACT_ERRNO", "SCMP_ACT_KILL", "SCMP_ACT_TRAP"));
}

/* Either "=" or ":" follows an option's name. */
static bool confines(const char *option)
{
    size_t len = option ? strcspn(option, "=:") : 0;
    struct slice name = slice_of(option, len), value = slice_skip(slice_text(option), len + 1);

    if (slice_is(name, "seccomp"))
        return is_filter(value);
    if (slice_is(name, "apparmor"))
        return !slice_is(value, "unconfined");
    if (slice_is(name, "label"))
        return slice_is(value, "type:container_t") ||
               (slice_starts_with(value, SLICE("level:")) &&
                slice_find(value, SLICE("label")) == SLICE_NOWHERE);
    if (slice_is(name, "writable-cgroups"))
        return slice_is(value, "false");
    return slice_is(name, "no-new-privileges") || slice_is(name, "mask");
}

static bool all_confine(const json_t *options)
{
    for (size_t i = 0; i < json_array_size(options); i++)
        if (!confines(json_string_value(json_array_get(options, i))))
            return false;
    return true;
}

/* Docker reports systempaths=unconfined only through these two lists. */
static bool masks_memory(const json_t *paths)
{
    return !json_is_array(paths) || json_array_has_text(paths, "/proc/kcore");
}

static bool guards_kernel(const json_t *paths)
{
    return !json_is_array(paths) || (json_array_has_text(paths, "/proc/sys") &&
                                     json_array_has_text(paths, "/proc/sysrq-trigger"));
}

static bool logs_locally(const json_t *log)
{
    return is_empty(json_object_get(log, "Type")) ||
           is_among(json_get_text(log, "Type"),
                    NAMES("none", "json-file", "local", "k8s-file", "journald"));
}

/* A runtime takes orders from annotations, such as to add a device. These are Podman's notes. */
static bool only_describe(const json_t *annotations)
{
    const char *key;
    json_t *value;

    json_object_foreach ((json_t *)annotations, key, value)
        if (!starts_among(key, NAMES("io.container.manager", "io.kubernetes.cri-o.",
                                     "io.podman.annotations.", "org.opencontainers.image.",
                                     "org.systemd.property.KillSignal",
                                     "org.systemd.property.TimeoutStopUSec")))
            return false;
    return true;
}

/* Of HostConfig. Each has the words that it may be, or else a test. */
static const struct setting {
    const char *key;
    bool is_required;
    const char *const *words;
    bool (*holds)(const json_t *value);
    const char *problem;
} settings[] = {
    {"NetworkMode", true, NAMES("none"), NULL, "has a network. Start it with --network none"},
    {"Privileged", true, NULL, is_false, "is privileged. Start it without --privileged"},
    {"CapAdd", false, NULL, is_empty, EXTRAS},
    {"Devices", false, NULL, is_empty, EXTRAS},
    {"DeviceRequests", false, NULL, is_empty, EXTRAS},
    {"DeviceCgroupRules", false, NULL, is_empty, EXTRAS},
    {"PidMode", true, OWN, NULL, SHARED},
    {"IpcMode", true, NAMES("", "private", "shareable", "none"), NULL, SHARED},
    {"UTSMode", false, OWN, NULL, SHARED_NAMESPACE},
    {"UsernsMode", false, OWN, NULL, SHARED_NAMESPACE},
    {"CgroupnsMode", false, NAMES("", "private", "host"), NULL, SHARED_NAMESPACE},
    {"SecurityOpt", false, NULL, all_confine, UNCONFINED},
    {"MaskedPaths", false, NULL, masks_memory, UNCONFINED},
    {"ReadonlyPaths", false, NULL, guards_kernel, UNCONFINED},
    {"Isolation", false, NAMES("", "default"), NULL, UNCONFINED},
    {"LogConfig", false, NULL, logs_locally, LOGS_AWAY},
    {"Annotations", false, NULL, only_describe, "has annotations. Start it without --annotation"},
};

static bool is_known(const char *key)
{
    for (size_t i = 0; i < COUNT(settings); i++)
        if (strcmp(settings[i].key, key) == 0)
            return true;
    return strcmp(key, "Runtime") == 0 || is_among(key, HARMLESS) ||
           starts_among(key, HARMLESS_STARTS);
}

static const char *host_problem(struct container *container)
{
    json_t *host = json_object_get(container->docker, "HostConfig"), *value;
    const char *key;

    for (const struct setting *s = settings; s < settings + COUNT(settings); s++) {
        value = json_object_get(host, s->key);
        if (!s->is_required && is_empty(value) && !json_is_array(value))
            continue;
        if (s->words ? !is_among(json_string_value(value), s->words) : !s->holds(value))
            return s->problem;
    }
    json_object_foreach (host, key, value) {
        if (is_empty(value) || is_known(key))
            continue;
        snprintf(container->problem, sizeof container->problem,
                 "has the setting %.40s, which is not known to keep it isolated. Start it without",
                 key);
        return container->problem;
    }
    return NULL;
}

/* The value of `flag`, if the argument at this position is that flag. */
static const char *flag_value(const json_t *command, size_t at, const char *flag)
{
    struct slice rest = slice_text(json_string_value(json_array_get(command, at)));

    if (!slice_strip_prefix(&rest, slice_text(flag)))
        return NULL;
    if (!rest.len)
        return json_string_value(json_array_get(command, at + 1));
    return rest.ptr[0] == '=' ? (const char *)rest.ptr + 1 : NULL;
}

/* Podman shows unmasked paths, and a namespace that was asked for, only in its command line. */
static const char *command_problem(const json_t *config)
{
    const json_t *command = json_object_get(config, "CreateCommand");

    for (size_t at = 0; at < json_array_size(command); at++) {
        const char *option = flag_value(command, at, "--security-opt");

        if (option && !confines(option))
            return UNCONFINED;
        if (is_among(flag_value(command, at, "--userns"), NAMES("host")) ||
            is_among(flag_value(command, at, "--cgroupns"), NAMES("host")))
            return SHARED_NAMESPACE;
    }
    return NULL;
}

static const char *podman_problem(const json_t *podman)
{
    const json_t *config = json_object_get(podman, "Config");
    const char *log =
        json_get_text(json_object_get(json_object_get(podman, "HostConfig"), "LogConfig"), "Path");
    struct slice file = slice_text(log);

    if (json_get_bool(config, "SystemdMode"))
        return "can write to its cgroups. Start it with --systemd false";
    if (!is_empty(json_object_get(podman, "Rootfs")))
        return "has a folder of the host as its root. Start it from an image";
    if (file.len && !(slice_strip_prefix(&file, slice_text(json_get_text(podman, "StaticDir"))) &&
                      slice_is(file, "/ctr.log")))
        return LOGS_AWAY;
    return command_problem(config);
}

static bool says_host(const json_t *description, const char *key)
{
    return json_text_is(json_object_get(json_object_get(description, "HostConfig"), key), "host");
}

bool settings_share_cgroups(const struct container *container)
{
    return says_host(container->docker, "CgroupnsMode") ||
           says_host(container->podman, "CgroupMode");
}

/* Podman leaves CgroupnsMode empty for its default. */
static bool has_default_cgroups(const struct container *container)
{
    return container->has_old_cgroups &&
           !(container->podman && says_host(container->docker, "CgroupnsMode"));
}

static bool has_no_other_network(const json_t *docker)
{
    json_t *networks = json_object_get(json_object_get(docker, "NetworkSettings"), "Networks");

    return json_object_size(networks) == (json_object_get(networks, "none") ? 1 : 0);
}

const char *settings_problem(struct container *container, const json_t *runtimes)
{
    const char *problem = host_problem(container);
    const char *runtime = container->runtime ? container->runtime : "";
    const char *slash = strrchr(runtime, '/');

    if (problem || (problem = podman_problem(container->podman)))
        return problem;
    if (!has_no_other_network(container->docker))
        return settings[0].problem;
    if (settings_share_cgroups(container) && !has_default_cgroups(container))
        return SHARED_NAMESPACE;
    if (!is_among(slash ? slash + 1 : runtime, PLAIN_RUNTIMES) &&
        !json_array_has_text(runtimes, runtime))
        return "ran under a runtime that may add devices or mounts. Use runc, crun, runsc or Kata, "
               "or name it in the backend's `runtimes`";
    return NULL;
}
