#include "server/http/response.h"

#include <stdarg.h>
#include <stdio.h>

#include "common/base/clock.h"
#include "common/base/names.h"

#define HEADERS_MAX_BYTES (16 * KIB)
#define BODY_MAX_BYTES (64 * MIB)

static const struct {
    unsigned status;
    const char *title;
} problems[] = {
    [ERROR_INTERNAL] = {500, "Internal Server Error"},
    [ERROR_INVALID] = {400, "Bad Request"},
    [ERROR_BAD_INPUT] = {422, "Unprocessable Content"},
    [ERROR_UNAUTHENTICATED] = {401, "Unauthorized"},
    [ERROR_FORBIDDEN] = {403, "Forbidden"},
    [ERROR_NOT_FOUND] = {404, "Not Found"},
    [ERROR_CONFLICT] = {409, "Conflict"},
    [ERROR_GONE] = {410, "Gone"},
    [ERROR_TOO_LARGE] = {413, "Content Too Large"},
    [ERROR_BUSY] = {429, "Too Many Requests"},
    [ERROR_UNAVAILABLE] = {503, "Service Unavailable"},
    [ERROR_WRONG_METHOD] = {405, "Method Not Allowed"},
};

unsigned status_for(enum error_kind kind)
{
    return problems[kind].status;
}

struct response response_new(void)
{
    return (struct response){.headers = buffer_new(HEADERS_MAX_BYTES),
                             .body = buffer_new(BODY_MAX_BYTES)};
}

void response_free(struct response *response)
{
    buffer_free(&response->headers);
    buffer_free(&response->body);
    if (response->stream.source)
        response->stream.close(response->stream.source);
    *response = response_new();
}

void response_header(struct response *response, const char *name, const char *format, ...)
{
    char value[HEADERS_MAX_BYTES];
    va_list args;

    va_start(args, format);
    vsnprintf(value, sizeof value, format, args);
    va_end(args);
    for (const char *c = value; *c; c++)
        response->headers.failed |= (unsigned char)*c < ' ' || *c == 0x7F;
    buffer_add(&response->headers, slice_of(name, strlen(name) + 1));
    buffer_add(&response->headers, slice_of(value, strlen(value) + 1));
}

bool json_format_times(json_t *value, struct error *err)
{
    const char *key;
    json_t *child;
    size_t i;

    json_array_foreach (value, i, child)
        if (!json_format_times(child, err))
            return false;
    json_object_foreach (value, key, child) {
        bool is_time = strcmp(key, "at") == 0 || slice_ends_with(slice_text(key), SLICE("_at"));

        if (is_time && json_is_integer(child)) {
            if (!json_put(value, key, json_string(clock_format(json_integer_value(child)).text),
                          err))
                return false;
        } else if (names_find(NAMES("verdict", "document"), key) < 0 &&
                   !json_format_times(child, err)) {
            return false;
        }
    }
    return true;
}

static bool respond_typed(struct response *response, unsigned status, const char *type,
                          json_t *value, struct error *err)
{
    AUTO_JSON json_t *owned = value;

    if (!json_format_times(owned, err) || !json_write(owned, &response->body, err))
        return false;
    return respond_bytes(response, status, type, SLICE("\n"), err);
}

bool respond_json(struct response *response, unsigned status, json_t *value, struct error *err)
{
    return respond_typed(response, status, "application/json", value, err);
}

bool respond_bytes(struct response *response, unsigned status, const char *type, struct slice bytes,
                   struct error *err)
{
    response->status = status;
    response_header(response, "Content-Type", "%s", type);
    buffer_add(&response->body, bytes);
    return buffer_ok(&response->body, err);
}

static const char *detail_for(const struct error *cause)
{
    if (cause->kind == ERROR_INTERNAL)
        return "the gateway failed. Its operator can find why in the log, under this request_id";
    return cause->text;
}

void respond_problem(struct response *response, const struct error *cause, const char *request_id,
                     json_t *members)
{
    unsigned status = status_for(cause->kind);
    json_t *problem = json_pack("{ss ss si so ss}", "type", "about:blank", "title",
                                problems[cause->kind].title, "status", (int)status, "detail",
                                json_visible(slice_text(detail_for(cause)), sizeof cause->text),
                                "request_id", request_id);
    struct error ignored; /* the status alone still tells */

    response_free(response);
    json_object_update_missing(problem, members);
    if (!respond_typed(response, status, "application/problem+json", problem, &ignored))
        buffer_clear(&response->body);
    response->status = status;
    if (cause->kind == ERROR_UNAUTHENTICATED)
        response_header(response, "WWW-Authenticate", "Bearer realm=\"lazaret\"");
    if (cause->kind == ERROR_BUSY || cause->kind == ERROR_UNAVAILABLE)
        response_header(response, "Retry-After", "5");
}
