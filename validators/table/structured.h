/* structured.h: untrusted cells that hold JSON or a place on the globe. */
#pragma once

#include "common/policy/schema.h"

/* Reads an object, array, geojson or geopoint, and appends its canonical spelling: compact JSON
 * with sorted keys, or "LON,LAT". */
MUST_USE bool structured_read(const struct field *field, struct slice text, struct buffer *out);

/* The number of members of a canonical object or array. */
size_t structured_length(struct slice text);
