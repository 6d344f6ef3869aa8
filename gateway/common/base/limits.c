#include "common/base/limits.h"

struct limits limits_default(void)
{
#define X(member, key, unit, fallback) .member = (fallback),
    return (struct limits){LIMITS(X)};
#undef X
}

json_t *limits_to_json(const struct limits *limits)
{
    AUTO_JSON json_t *object = json_object();
    int failures = 0;

#define X(member, key, unit, fallback)                                                             \
    failures |= json_object_set_new(object, key, json_integer((json_int_t)limits->member));
    LIMITS(X)
#undef X
    return failures ? NULL : TAKE(object);
}

struct limits limits_from_json(const json_t *object)
{
#define X(member, key, unit, fallback) .member = (uint64_t)json_get_int(object, key),
    return (struct limits){LIMITS(X)};
#undef X
}
