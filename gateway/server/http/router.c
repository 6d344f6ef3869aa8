#include "server/http/router.h"

enum { MAX_METHODS = 8 };

struct binding {
    size_t at[ROUTE_MAX_PARAMS]; /* the segment of each parameter */
    size_t count;
    bool takes_rest;
};

static bool matches(const char *pattern, const json_t *segments, struct binding *out)
{
    struct slice rest = slice_skip(slice_text(pattern), 1), part;
    size_t index = 0;

    *out = (struct binding){0};
    for (bool more = true; more; index++) {
        const char *segment = json_string_value(json_array_get(segments, index));

        more = slice_split(&rest, '/', &part);
        if (!segment)
            return false;
        if (!slice_starts_with(part, SLICE("{"))) {
            if (!slice_is(part, segment))
                return false;
        } else if (!segment[0] || out->count == ROUTE_MAX_PARAMS) {
            return false;
        } else {
            out->at[out->count++] = index;
            out->takes_rest = slice_ends_with(part, SLICE("...}"));
        }
    }
    return out->takes_rest || index == json_array_size(segments);
}

/* Makes one segment of all those from `first` on. */
static bool join_rest(json_t *segments, size_t first, struct error *err)
{
    AUTO_BUFFER struct buffer joined = buffer_new(TARGET_MAX_BYTES);

    while (json_array_size(segments) > first) {
        buffer_printf(&joined, "%s%s", joined.len ? "/" : "",
                      json_string_value(json_array_get(segments, first)));
        json_array_remove(segments, first);
    }
    return buffer_ok(&joined, err) && json_push(segments, json_string(buffer_text(&joined)), err);
}

static bool choose(const struct route *route, const struct binding *match,
                   struct exchange *exchange, struct error *err)
{
    json_t *segments = exchange->target.segments;

    if (match->takes_rest && !join_rest(segments, match->at[match->count - 1], err))
        return false;
    for (size_t i = 0; i < match->count; i++)
        exchange->params[i] = json_string_value(json_array_get(segments, match->at[i]));
    exchange->route = route;
    return true;
}

struct name_list router_methods(const struct route *const *tables, const struct target *target)
{
    const char *methods[MAX_METHODS + 1] = {0};
    struct binding match;
    size_t count = 0;

    for (; *tables; tables++)
        for (const struct route *route = *tables; route->method; route++)
            if (count < MAX_METHODS && matches(route->pattern, target->segments, &match))
                methods[count++] = route->method;
    return names_join(methods);
}

bool router_find(const struct route *const *tables, const char *method, struct exchange *exchange,
                 struct error *err)
{
    struct binding match;

    for (const struct route *const *table = tables; *table; table++)
        for (const struct route *route = *table; route->method; route++)
            if (strcmp(route->method, method) == 0 &&
                matches(route->pattern, exchange->target.segments, &match))
                return choose(route, &match, exchange, err);
    struct name_list methods = router_methods(tables, &exchange->target);

    if (methods.text[0])
        return fail_as(err, ERROR_WRONG_METHOD, "this path takes: %s", methods.text);
    return fail_as(err, ERROR_NOT_FOUND, "there is no such route");
}
