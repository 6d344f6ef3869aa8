/* openapi.h: the API's description, put together from the parts in openapi/.
 *
 * A part gives paths and schemas. Each path's parameters, and the problem that any call may answer
 * with, are added here. Tests hold the whole to the tables of routes, and every reply to it. */
#pragma once

#include "common/base/json.h"

MUST_USE bool openapi_document(const char *url, json_t **out, struct error *err);
