/* The gateway's side of a pull from a container (fetcher/docker.h). The engine's socket is as good
 * as root, so the fetcher gets connections to it, and never its path. */
#include <sys/socket.h>
#include <sys/un.h>

#include "backends/type.h"

static const struct setting settings[] = {
    {"socket", SETTING_PATH, .fallback = "/var/run/docker.sock"},
    {"outputs", SETTING_TEXT, .fallback = "/outputs"},
    {"allowMounts", .kind = SETTING_LIST},
    {"runtimes", .kind = SETTING_LIST},
    {"images", .kind = SETTING_LIST},
    {0},
};

static bool check(const struct config *config, struct node node, json_t *values, struct error *err)
{
    struct slice outputs = slice_text(json_get_text(values, "outputs"));
    const char *socket = json_get_text(values, "socket");

    (void)config;
    if (strstr(socket, "://") || strlen(socket) >= sizeof((struct sockaddr_un *)0)->sun_path)
        return node_fail(node_get(node, "socket"), err,
                         "socket must be a Unix socket's path of under 108 bytes, not a URL");
    return (slice_strip_prefix(&outputs, SLICE("/")) && path_is_plain(outputs)) ||
           node_fail(node_get(node, "outputs"), err, "outputs must be a path such as /outputs");
}

/* The spare is for when the engine closes the first. It starts zeroed. */
struct connections {
    struct named_fd files[3];
};

#define AUTO_CONNECTIONS AUTO(connections_free)

static void connections_free(struct connections *connections)
{
    for (struct named_fd *file = connections->files; file->name; file++)
        close_fd(&file->fd);
}

static bool connect_engine(const struct pull *pull, struct connections *connections,
                           struct error *err)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    const char *path = json_get_text(pull->settings, "socket");

    *connections = (struct connections){{{"engine", -1}, {"spare", -1}}};
    if (!slice_to_text(slice_text(path), address.sun_path, sizeof address.sun_path))
        return fail(err, "the path of the engine's socket is too long");
    for (struct named_fd *file = connections->files; file->name; file++)
        if ((file->fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0)) < 0 ||
            connect(file->fd, (struct sockaddr *)&address, sizeof address) < 0)
            return fail_errno(err, "connect to the container engine");
    return true;
}

static bool stop(struct pull *pull, struct error *err)
{
    AUTO_CONNECTIONS struct connections engine = {0};
    struct order order = {"fetcher", "docker-stop", .writes = engine.files};
    AUTO_JSON json_t *data = NULL;

    if (!connect_engine(pull, &engine, err) || !pull_call(pull, order, &data, err))
        return false;
    json_t *container = json_object_get(data, "container");

    if (!json_is_object(container))
        return pull->instance->code || fail(err, "the engine did not describe the container");
    if (!pull->instance->code && json_get_bool(data, "failed"))
        instance_reject(pull->instance, CODE_JOB_FAILED, "its container exited with %d",
                        (int)json_get_int(container, "exit_code"));
    return pull_record_producer(pull, true, json_get_bool(data, "isolated"), container, err);
}

/* From here on the container goes by its id: its name could be given to another. */
static bool collect(struct pull *pull, struct snapshot *out, struct error *err)
{
    AUTO_CONNECTIONS struct connections engine = {0};
    struct order order = {"fetcher", "docker-read", .writes = engine.files};

    return json_put(pull->settings, "container", json_incref(pull->instance->producer), err) &&
           connect_engine(pull, &engine, err) && pull_tar(pull, order, out, err);
}

static bool dispose(struct pull *pull, struct error *err)
{
    AUTO_CONNECTIONS struct connections engine = {0};
    struct order order = {"fetcher", "docker-remove", .writes = engine.files};

    return json_put(pull->settings, "container", json_incref(pull->instance->producer), err) &&
           connect_engine(pull, &engine, err) && pull_call(pull, order, NULL, err);
}

const struct pull_type docker_type = {"docker", settings, true, check, stop, collect, dispose};
