#include "helpers/fetcher/isolation.h"

#include "common/base/names.h"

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

/* On cgroup v1 an engine gives a container no cgroup namespace unless it is asked to. */
static bool has_old_cgroups(struct engine *engine, bool *out, struct error *err)
{
    AUTO_JSON json_t *info = NULL;

    engine_aim(engine, "/info", "");
    if (!engine_get(engine, &info, err))
        return false;
    *out = json_text_is(json_object_get(info, "CgroupVersion"), "1");
    return true;
}

bool isolation_judge(struct engine *engine, struct container *container, const json_t *settings,
                     const char **problem, struct error *err)
{
    if (settings_share_cgroups(container) &&
        !has_old_cgroups(engine, &container->has_old_cgroups, err))
        return false;
    *problem = settings_problem(container, json_object_get(settings, "runtimes"));
    return *problem || judge_mounts(engine, container->docker, settings, problem, err);
}

static bool has_outputs_on_volume(const json_t *container, const json_t *settings)
{
    json_t *mount;
    size_t i;

    json_array_foreach (json_object_get(container, "Mounts"), i, mount)
        if (json_text_is(json_object_get(mount, "Type"), "volume") &&
            is_within(json_get_text(settings, "outputs"), json_get_text(mount, "Destination")))
            return true;
    return false;
}

static bool names_gvisor(const char *text)
{
    return text && (strstr(text, "runsc") || strstr(text, "gvisor"));
}

bool isolation_judge_outputs(struct engine *engine, const struct container *container,
                             const json_t *settings, const char **problem, struct error *err)
{
    AUTO_JSON json_t *info = NULL;

    if (names_find(NAMES("runc", "crun"), container->runtime) >= 0 ||
        has_outputs_on_volume(container->docker, settings))
        return true;
    /* The engine's operator may have given it any name. */
    engine_aim(engine, "/info", "");
    if (!engine_get(engine, &info, err))
        return false;
    const json_t *runtime = json_object_get(json_object_get(info, "Runtimes"), container->runtime);

    if (names_gvisor(container->runtime) || names_gvisor(json_get_text(runtime, "path")) ||
        names_gvisor(json_get_text(runtime, "runtimeType")))
        *problem = "ran under gVisor, which keeps what is written to a container's root from the "
                   "engine. Put the outputs on a volume, as with --volume /outputs";
    return true;
}
