#include "helpers/fetcher/engine.h"

#include <stdio.h>

#include "common/crypto/encoding.h"
#include "helpers/fetcher/complaint.h"

void engine_free(struct engine *engine)
{
    peer_free(&engine->peer);
    buffer_free(&engine->target);
    buffer_free(&engine->body);
}

static bool learn_version(struct engine *engine, struct error *err)
{
    bool found;

    engine_aim(engine, "/_ping", "");
    if (!engine_call(engine, (struct peer_request){.method = "GET"}, &found, err))
        return false;
    const char *version = peer_header(engine->peer, "Api-Version");

    if (!version || !*version || version[strspn(version, "0123456789.")] ||
        snprintf(engine->version, sizeof engine->version, "/v%s", version) >=
            (int)sizeof engine->version)
        return fail(err, "the backend's socket gave no API version at /_ping. It must be that of "
                         "Docker or Podman, and a proxy must pass /_ping on");
    return true;
}

bool engine_open(const struct request *request, struct engine *out, struct error *err)
{
    struct peer_options options = {"http://127.0.0.1", .sockets = out->sockets,
                                   .socket_count = COUNT(out->sockets)};

    out->target = buffer_new(16 * KIB);
    out->body = buffer_new(16 * MIB);
    return request_file(request, "engine", &out->sockets[0], err) &&
           request_file(request, "spare", &out->sockets[1], err) &&
           peer_open(&options, &out->peer, err) && learn_version(out, err);
}

void engine_aim(struct engine *engine, const char *fixed, const char *value)
{
    if (!engine->target.len && !slice_starts_with(slice_text(fixed), SLICE(PODMAN_API)))
        buffer_add_text(&engine->target, engine->version);
    buffer_add_text(&engine->target, fixed);
    percent_encode(&engine->target, slice_text(value), "");
}

bool engine_call(struct engine *engine, struct peer_request request, bool *found, struct error *err)
{
    long status;

    request.target = buffer_text(&engine->target);
    request.reply = &engine->body;
    if (!buffer_ok(&engine->target, err) || !peer_call(engine->peer, &request, &status, err))
        return fail_within(err, "the container engine");
    buffer_clear(&engine->target);
    *found = status != 404;
    return status / 100 == 2 || status == 304 || status == 404 ||
           fail(err, "the container engine answered %ld%s", status,
                complaint_in(buffer_slice(&engine->body)).text);
}

bool engine_get(struct engine *engine, json_t **out, struct error *err)
{
    bool found;

    json_release(out);
    return engine_call(engine, (struct peer_request){.method = "GET"}, &found, err) &&
           (!found || json_parse(buffer_slice(&engine->body), out, err));
}
