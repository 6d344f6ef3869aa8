#include "helpers/fetcher/isolation.h"

#include "common/base/names.h"

static bool is_offline(const json_t *container, const json_t *host)
{
    json_t *networks = json_object_get(json_object_get(container, "NetworkSettings"), "Networks");

    return json_text_is(json_object_get(host, "NetworkMode"), "none") &&
           json_object_size(networks) == (json_object_get(networks, "none") ? 1 : 0);
}

static bool is_unprivileged(const json_t *container, const json_t *host)
{
    (void)container;
    return json_is_false(json_object_get(host, "Privileged"));
}

static bool has_no_extras(const json_t *container, const json_t *host)
{
    (void)container;
    return !json_array_size(json_object_get(host, "CapAdd")) &&
           !json_array_size(json_object_get(host, "Devices")) &&
           !json_array_size(json_object_get(host, "DeviceRequests")) &&
           !json_array_size(json_object_get(host, "DeviceCgroupRules"));
}

static bool has_own_namespaces(const json_t *container, const json_t *host)
{
    const char *processes = json_get_text(host, "PidMode"), *ipc = json_get_text(host, "IpcMode");

    (void)container;
    return processes && names_find(NAMES("", "private"), processes) >= 0 && ipc &&
           names_find(NAMES("", "private", "shareable", "none"), ipc) >= 0;
}

/* Docker reports systempaths=unconfined only as an empty list of masked paths. */
static bool keeps_confinement(const json_t *container, const json_t *host)
{
    const json_t *masked = json_object_get(host, "MaskedPaths");
    json_t *option;
    size_t i;

    (void)container;
    json_array_foreach (json_object_get(host, "SecurityOpt"), i, option) {
        struct slice text = slice_text(json_string_value(option));

        if (slice_ends_with(text, SLICE("unconfined")) || slice_ends_with(text, SLICE("disable")) ||
            slice_starts_with(text, SLICE("unmask")))
            return false;
    }
    return !json_is_array(masked) || json_array_size(masked) > 0;
}

static const struct {
    bool (*holds)(const json_t *container, const json_t *host);
    const char *problem;
} conditions[] = {
    {is_offline, "has a network. Start it with --network none"},
    {is_unprivileged, "is privileged. Start it without --privileged"},
    {has_no_extras,
     "has added capabilities or devices. Start it without --cap-add, --device or --gpus"},
    {has_own_namespaces, "shares its processes or IPC. Start it without --pid or --ipc"},
    {keeps_confinement, "has its confinement turned off. Start it without that --security-opt"},
};

static bool is_within(const char *path, const char *folder)
{
    struct slice rest = slice_text(path), start = slice_text(folder);

    slice_strip_suffix(&start, SLICE("/"));
    return path && folder && slice_strip_prefix(&rest, start) &&
           (rest.len == 0 || rest.ptr[0] == '/');
}

static bool touches_outputs(const char *destination, const json_t *settings)
{
    const char *outputs = json_get_text(settings, "outputs");

    return is_within(outputs, destination) || is_within(destination, outputs);
}

/* Even a read-only mount can be a way out, through a socket in it. */
static const char *bind_problem(const json_t *mount, const json_t *settings)
{
    const char *source = json_get_text(mount, "Source");
    json_t *folder;
    size_t i;

    if (touches_outputs(json_get_text(mount, "Destination"), settings))
        return "has its outputs on a mount that others can write. Leave them in the container, or "
               "on a volume of its own";
    if (!json_is_false(json_object_get(mount, "RW")))
        return "can write to a folder of the host. Mount it read-only";
    json_array_foreach (json_object_get(settings, "allowMounts"), i, folder)
        if (is_within(source, json_string_value(folder)) && !strstr(source, "/.."))
            return NULL;
    return "mounts a path of the host that is outside the backend's allowMounts";
}

/* A volume with a driver or options of its own may be any folder of the host, or a remote one. */
static bool judge_volume(struct engine *engine, const char *name, const char **problem,
                         struct error *err)
{
    AUTO_JSON json_t *filter = json_pack("{s[s]}", "volume", name);
    AUTO_BUFFER struct buffer text = buffer_new(4 * KIB);
    AUTO_JSON json_t *volume = NULL;
    AUTO_JSON json_t *users = NULL;

    engine_aim(engine, "/volumes/", name);
    if (!json_write(filter, &text, err) || !engine_get(engine, &volume, err))
        return false;
    engine_aim(engine, "/containers/json?all=1&filters=", buffer_text(&text));
    if (!engine_get(engine, &users, err))
        return false;
    if (json_array_size(users) != 1 || json_object_size(json_object_get(volume, "Options")) ||
        !json_text_is(json_object_get(volume, "Driver"), "local"))
        *problem = "has a volume that others can write. Give it a plain local volume of its own";
    return true;
}

static bool judge_mounts(struct engine *engine, const json_t *container, const json_t *settings,
                         const char **problem, struct error *err)
{
    static const char lost[] = "had its outputs on a tmpfs, which is emptied when it stops";
    const json_t *mounts = json_object_get(container, "Mounts");
    const char *destination;
    json_t *value;

    json_object_foreach (json_object_get(json_object_get(container, "HostConfig"), "Tmpfs"),
                         destination, value)
        if (touches_outputs(destination, settings))
            *problem = lost;
    for (size_t i = 0; i < json_array_size(mounts) && !*problem; i++) {
        const json_t *mount = json_array_get(mounts, i), *type = json_object_get(mount, "Type");

        if (json_text_is(type, "tmpfs"))
            *problem = touches_outputs(json_get_text(mount, "Destination"), settings) ? lost : NULL;
        else if (!json_text_is(type, "volume"))
            *problem = bind_problem(mount, settings);
        else if (!judge_volume(engine, json_get_text(mount, "Name"), problem, err))
            return false;
    }
    return true;
}

bool isolation_judge(struct engine *engine, const json_t *container, const json_t *settings,
                     const char **problem, struct error *err)
{
    const json_t *host = json_object_get(container, "HostConfig");

    *problem = NULL;
    for (size_t i = 0; i < COUNT(conditions) && !*problem; i++)
        if (!conditions[i].holds(container, host))
            *problem = conditions[i].problem;
    return *problem || judge_mounts(engine, container, settings, problem, err);
}
