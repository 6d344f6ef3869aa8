/* Sending an exchange's response. */
#include "server/http/visit.h"
#include "state/node/log.h"

#define STREAM_BLOCK_BYTES (256 * KIB)

static ssize_t read_stream(void *context, uint64_t position, char *out, size_t max)
{
    struct visit *visit = context;

    (void)position;
    if (visit->is_away)
        return 0;
    struct slice bytes = slice_head(visit->unsent, max);

    if (visit->is_lost)
        return MHD_CONTENT_READER_END_WITH_ERROR;
    if (visit->has_stream_ended)
        return MHD_CONTENT_READER_END_OF_STREAM;
    if (bytes.len == 0)
        return visit_send_away(visit) ? 0 : MHD_CONTENT_READER_END_WITH_ERROR;
    watch_credit(visit->watch, bytes.len);
    memcpy(out, bytes.ptr, bytes.len);
    visit->unsent = slice_skip(visit->unsent, bytes.len);
    return (ssize_t)bytes.len;
}

static struct MHD_Response *create_response(struct visit *visit)
{
    struct response *response = &visit->exchange.response;
    struct stream *stream = &response->stream;
    size_t block = stream->size < STREAM_BLOCK_BYTES ? stream->size + 1 : STREAM_BLOCK_BYTES;

    if (stream->source)
        return MHD_create_response_from_callback(stream->size, block, read_stream, visit, NULL);
    return MHD_create_response_from_buffer(response->body.len, response->body.ptr,
                                           MHD_RESPMEM_PERSISTENT);
}

static bool add_headers(struct MHD_Response *reply, const struct exchange *exchange)
{
    const char *const defaults[][2] = {
        {"Cache-Control", "no-store"},
        {"X-Content-Type-Options", "nosniff"},
        {"Content-Security-Policy", "default-src 'none'; frame-ancestors 'none'; sandbox"},
        {"Referrer-Policy", "no-referrer"},
        {"X-Request-Id", exchange->id.text},
    };
    struct slice rest = buffer_slice(&exchange->response.headers), name, value;
    bool added = true;

    while (slice_split(&rest, 0, &name) && slice_split(&rest, 0, &value))
        added &= MHD_add_response_header(reply, (const char *)name.ptr, (const char *)value.ptr);
    for (size_t i = 0; i < COUNT(defaults); i++)
        if (!MHD_get_response_header(reply, defaults[i][0]))
            added &= MHD_add_response_header(reply, defaults[i][0], defaults[i][1]);
    return added;
}

/* The route's pattern, never the path: a path may hold a file's name. */
static void log_visit(const struct visit *visit)
{
    const struct exchange *exchange = &visit->exchange;
    const struct route *route = exchange->route;

    log_info("request",
             json_pack("{ss ss* ss* si sI}", "request_id", exchange->id.text, "method",
                       route ? route->method : NULL, "route", route ? route->pattern : NULL,
                       "status", (int)exchange->response.status, "ms",
                       (json_int_t)(clock_monotonic() - visit->began)));
}

enum MHD_Result visit_reply(struct visit *visit)
{
    struct exchange *exchange = &visit->exchange;
    struct MHD_Response *reply = create_response(visit);
    enum MHD_Result result = MHD_NO;

    metrics_count_response(&exchange->gateway->metrics, exchange->response.status);
    if (exchange->gateway->config.log_requests)
        log_visit(visit);
    watch_credit(visit->watch, exchange->response.body.len);
    if (reply && add_headers(reply, exchange))
        result = MHD_queue_response(exchange->connection, exchange->response.status, reply);
    if (reply)
        MHD_destroy_response(reply);
    return result;
}
