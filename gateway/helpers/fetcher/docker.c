#include "helpers/fetcher/docker.h"

#include <signal.h>

#include "common/crypto/encoding.h"
#include "common/wire/fetch.h"
#include "helpers/fetcher/isolation.h"

#define TASK_LABEL "lazaret.task"
#define STOP_GRACE "2"          /* seconds between SIGTERM and SIGKILL */
#define MODE_FOLDER (1LL << 31) /* the engines report Go's file modes */
enum { EXIT_BY_SIGNAL = 128 };

static bool inspect(struct engine *engine, const char *name, json_t **out, struct error *err)
{
    engine_aim(engine, "/containers/", name);
    engine_aim(engine, "/json", "");
    return engine_get(engine, out, err);
}

static bool is_stopped(const json_t *container)
{
    const json_t *state = json_object_get(container, "State");

    return json_is_false(json_object_get(state, "Running")) && !json_get_bool(state, "Paused") &&
           !json_get_bool(state, "Restarting");
}

static bool is_labelled(const json_t *container, const char *task)
{
    const json_t *labels = json_object_get(json_object_get(container, "Config"), "Labels");

    return json_text_is(json_object_get(labels, TASK_LABEL), task);
}

/* Replaces `*container` with its description afterwards. */
static bool halt(struct engine *engine, json_t **container, struct error *err)
{
    AUTO_JSON json_t *id = json_incref(json_object_get(*container, "Id"));
    bool found;

    engine_aim(engine, "/containers/", json_string_value(id));
    engine_aim(engine, "/stop?t=", STOP_GRACE);
    return engine_call(engine, (struct peer_request){.method = "POST"}, &found, err) &&
           inspect(engine, json_string_value(id), container, err) &&
           (is_stopped(*container) || fail(err, "the container did not stop"));
}

/* Podman calls every runtime "oci" in Docker's API, and says more in its own. */
static bool inspect_in_podman(struct engine *engine, const json_t *container, json_t **out,
                              struct error *err)
{
    if (!json_text_is(json_object_get(json_object_get(container, "HostConfig"), "Runtime"), "oci"))
        return true;
    engine_aim(engine, PODMAN_API "/containers/", json_get_text(container, "Id"));
    engine_aim(engine, "/json", "");
    return engine_get(engine, out, err);
}

static json_t *describe(const json_t *container, json_t *runtime)
{
    const json_t *host = json_object_get(container, "HostConfig");
    const json_t *state = json_object_get(container, "State");

    return json_pack("{ss ss ss? sO? ss? sI ss}", "id", json_get_text(container, "Id"),
                     "image_digest", json_get_text(container, "Image"), "image",
                     json_get_text(json_object_get(container, "Config"), "Image"), "runtime",
                     runtime, "network", json_get_text(host, "NetworkMode"), "exit_code",
                     (json_int_t)json_get_int(state, "ExitCode"), "started",
                     json_get_text(state, "StartedAt"));
}

static bool is_allowed(const json_t *settings, const char *list, const char *value)
{
    const json_t *allowed = json_object_get(settings, list);

    return !allowed || (value && json_array_has_text(allowed, value));
}

/* NULL if there is none. */
static const char *origin_problem(const json_t *container, const json_t *runtime,
                                  const json_t *settings)
{
    if (json_text_is(json_object_get(json_object_get(container, "State"), "Status"), "created"))
        return "was never started";
    if (!is_allowed(settings, "runtimes", json_string_value(runtime)))
        return "ran under a runtime that is not one of the backend's `runtimes`";
    if (!is_allowed(settings, "images", json_get_text(container, "Image")))
        return "ran an image that is not one of the backend's `images`";
    return NULL;
}

/* A container that is kept alive to run commands in ends by the signal that stops it. */
static bool has_failed(const json_t *container, bool was_stopped_here)
{
    const json_t *state = json_object_get(container, "State");
    int64_t code = json_get_int(state, "ExitCode");

    return json_get_bool(state, "OOMKilled") ||
           (!was_stopped_here && code != 0 && code != EXIT_BY_SIGNAL + SIGKILL &&
            code != EXIT_BY_SIGNAL + SIGTERM);
}

bool docker_stop(void *state, const struct request *request, struct reply *reply, struct error *err)
{
    AUTO_ENGINE struct engine engine = {0};
    AUTO_JSON json_t *container = NULL;
    AUTO_JSON json_t *podman = NULL;
    const char *task = json_get_text(request->args, "task"), *problem;

    (void)state;
    if (!engine_open(request, &engine, err) ||
        !inspect(&engine, json_get_text(request->args, "ref"), &container, err))
        return false;
    if (!is_labelled(container, task))
        return fetch_refuse(reply, CODE_NO_REFERENCE,
                            "no container of that name has the label " TASK_LABEL "=%s", task);
    if (json_get_bool(json_object_get(container, "HostConfig"), "AutoRemove"))
        return fetch_refuse(reply, CODE_PRODUCER_REFUSED,
                            "stopping the container would delete it. Start it without --rm");
    bool was_running = !is_stopped(container);

    if ((was_running && !halt(&engine, &container, err)) ||
        !inspect_in_podman(&engine, container, &podman, err))
        return false;
    json_t *runtime = podman ? json_object_get(podman, "OCIRuntime")
                             : json_object_get(json_object_get(container, "HostConfig"), "Runtime");
    struct container judged = {container, podman, .runtime = json_string_value(runtime)};

    if (!isolation_judge(&engine, &judged, request->args, &problem, err))
        return false;
    reply_data(reply, "container", describe(container, runtime));
    reply_data(reply, "isolated", json_boolean(!problem));
    reply_data(reply, "failed", json_boolean(has_failed(container, was_running)));
    if (!problem && !isolation_judge_outputs(&engine, &judged, request->args, &problem, err))
        return false;
    if (!problem)
        problem = origin_problem(container, runtime, request->args);
    return !problem || fetch_refuse(reply, CODE_PRODUCER_REFUSED, "the container %s", problem);
}

static void aim_at_archive(struct engine *engine, const char *id, struct slice path)
{
    engine_aim(engine, "/containers/", id);
    engine_aim(engine, "/archive?path=", "");
    percent_encode(&engine->target, path, "");
}

static bool is_folder(struct engine *engine, const char *id, struct slice path, bool *out,
                      struct error *err)
{
    AUTO_BUFFER struct buffer text = buffer_new(64 * KIB);
    AUTO_JSON json_t *stat = NULL;

    aim_at_archive(engine, id, path);
    if (!engine_call(engine, (struct peer_request){.method = "HEAD"}, out, err))
        return false;
    if (!*out)
        return true;
    const char *header = peer_header(engine->peer, "X-Docker-Container-Path-Stat");
    AUTO_FREE char *encoded = strdup(header ? header : "");

    for (char *digit = encoded; digit && *digit; digit++) /* Podman uses the URL alphabet */
        *digit = (char)(*digit == '-' ? '+' : *digit == '_' ? '/' : *digit);
    if (!base64_decode(slice_text(encoded), &text) || !json_parse(buffer_slice(&text), &stat, err))
        return fail(err, "the container engine did not describe the folder of outputs");
    *out = json_get_int(stat, "mode") & MODE_FOLDER;
    return true;
}

/* The engine would follow a link at any step, to the inputs for instance. */
static bool is_plain_path(struct engine *engine, const char *id, struct slice path, bool *out,
                          struct error *err)
{
    *out = true;
    for (size_t len = 2; len <= path.len && *out; len++)
        if ((len == path.len || path.ptr[len] == '/') &&
            !is_folder(engine, id, slice_head(path, len), out, err))
            return false;
    return true;
}

bool docker_read(void *state, const struct request *request, struct reply *reply, struct error *err)
{
    const json_t *seen = json_object_get(request->args, "container");
    struct slice outputs = slice_text(json_get_text(request->args, "outputs"));
    const char *id = json_get_text(seen, "id");
    AUTO_ENGINE struct engine engine = {0};
    AUTO_JSON json_t *now = NULL;
    struct spool spool;
    bool found;

    (void)state;
    if (!engine_open(request, &engine, err) || !spool_open(request, &spool, err) ||
        !is_plain_path(&engine, id, outputs, &found, err))
        return false;
    struct peer_request get = {"GET", .sink = spool_add, .context = &spool};

    if (found) {
        aim_at_archive(&engine, id, outputs);
        engine_aim(&engine, "", "/.");
        if (!engine_call(&engine, get, &found, err))
            return spool_report_overflow(&spool, reply);
    }
    if (!inspect(&engine, id, &now, err))
        return false;
    if (!is_stopped(now) || !json_equal(json_object_get(json_object_get(now, "State"), "StartedAt"),
                                        json_object_get(seen, "started")))
        return fetch_refuse(reply, CODE_OUTPUTS_CHANGED,
                            "the container was started again, or removed, while it was read");
    return found || fetch_refuse(reply, CODE_PRODUCER_REFUSED,
                                 "the container's %.*s is missing, or is a link. Make it a folder",
                                 SLICE_ARGS(outputs));
}

bool docker_remove(void *state, const struct request *request, struct reply *reply,
                   struct error *err)
{
    AUTO_ENGINE struct engine engine = {0};
    bool found;

    (void)state, (void)reply;
    if (!engine_open(request, &engine, err))
        return false;
    engine_aim(&engine, "/containers/",
               json_get_text(json_object_get(request->args, "container"), "id"));
    engine_aim(&engine, "?force=true&v=true", "");
    return engine_call(&engine, (struct peer_request){.method = "DELETE"}, &found, err);
}
