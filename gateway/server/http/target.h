/* target.h: a request's target, decoded from the bytes that were sent.
 *
 * The HTTP library's own decoding cuts a name at %00 and cannot tell %2F from a slash, so it is not
 * used. */
#pragma once

#include "common/base/json.h"

enum { TARGET_MAX_BYTES = 8192, TARGET_MAX_SEGMENTS = 64 };

/* It starts zeroed. */
struct target {
    json_t *segments; /* of the path: an array of text */
    json_t *query;    /* an object of text */
};

void target_free(struct target *target);
MUST_USE bool target_parse(struct slice raw, struct target *out, struct error *err);

/* Reads application/x-www-form-urlencoded into an object. A repeated name is an error. */
MUST_USE bool form_parse(struct slice raw, json_t **out, struct error *err);
