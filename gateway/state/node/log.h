/* log.h: the service's own log: one JSON object a line, on stderr.
 *
 * The log has no classification. Give it ids, fixed words and the text of the gateway's own errors,
 * and never anything that a job, an input or a worker wrote. */
#pragma once

#include "common/base/json.h"

/* Both take `fields`, an object or NULL, over. */
void log_info(const char *event, json_t *fields);
void log_error(const char *event, const struct error *err, json_t *fields);
