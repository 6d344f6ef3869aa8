#include "helpers/fetcher/engine.h"

#include "common/crypto/encoding.h"

void engine_free(struct engine *engine)
{
    peer_free(&engine->peer);
    buffer_free(&engine->target);
    buffer_free(&engine->body);
}

bool engine_open(const struct request *request, struct engine *out, struct error *err)
{
    struct peer_options options = {"http://127.0.0.1", .sockets = out->sockets,
                                   .socket_count = COUNT(out->sockets)};

    out->target = buffer_new(16 * KIB);
    out->body = buffer_new(16 * MIB);
    return request_file(request, "engine", &out->sockets[0], err) &&
           request_file(request, "spare", &out->sockets[1], err) &&
           peer_open(&options, &out->peer, err);
}

void engine_aim(struct engine *engine, const char *fixed, const char *value)
{
    buffer_add_text(&engine->target, fixed);
    percent_encode(&engine->target, slice_text(value), "");
}

bool engine_call(struct engine *engine, struct peer_request request, bool *found, struct error *err)
{
    long status;

    request.target = buffer_text(&engine->target);
    if (!buffer_ok(&engine->target, err) || !peer_call(engine->peer, &request, &status, err))
        return fail_within(err, "the container engine");
    buffer_clear(&engine->target);
    *found = status != 404;
    return status / 100 == 2 || status == 304 || status == 404 ||
           fail(err, "the container engine answered %ld", status);
}

bool engine_get(struct engine *engine, json_t **out, struct error *err)
{
    bool found;

    json_release(out);
    return engine_call(engine, (struct peer_request){"GET", .reply = &engine->body}, &found, err) &&
           (!found || json_parse(buffer_slice(&engine->body), out, err));
}
