/* json.h: jansson, read strictly and written canonically. */
#pragma once

#include <jansson.h>

#include "common/base/buffer.h"

#define AUTO_JSON AUTO(json_release)

static inline void json_release(json_t **value)
{
    json_decref(*value);
    *value = NULL;
}

enum { JSON_MAX_DEPTH = 128 };

/* Refuses repeated keys and nesting past JSON_MAX_DEPTH. The error gives a position, never the
 * text that stands there. */
MUST_USE bool json_parse(struct slice text, json_t **out, struct error *err);
/* With another limit, for a message that wraps a document of the greatest depth. */
MUST_USE bool json_parse_within(struct slice text, unsigned depth, json_t **out, struct error *err);

/* Compact, with sorted keys: equal values give equal bytes. A NULL value is a failure, so that a
 * failed json_pack needs no check of its own. */
MUST_USE bool json_write(const json_t *value, struct buffer *out, struct error *err);

/* A member of an object. A missing one, or one of another type, gives NULL, 0 or false. */
const char *json_get_text(const json_t *object, const char *key);
int64_t json_get_int(const json_t *object, const char *key);
bool json_get_bool(const json_t *object, const char *key);

bool json_text_is(const json_t *value, const char *text);
bool json_array_has_text(const json_t *array, const char *text);

/* Both take `value` over. They fail if it is NULL. */
MUST_USE bool json_put(json_t *object, const char *key, json_t *value, struct error *err);
MUST_USE bool json_push(json_t *array, json_t *value, struct error *err);

/* `texts` ends with NULL. NULL when memory runs out. */
json_t *json_array_of_texts(const char *const *texts);

/* A string from any bytes, by way of utf8_add_visible, cut to about `max` bytes. */
json_t *json_visible(struct slice bytes, size_t max);
