/* web.h: the web interface, as the service wires it in. docs/reviewers/web.md lists its pages. */
#pragma once

#include "server/http/dispatch.h"

/* Ends with a NULL method. */
extern const struct route web_routes[];

extern const struct browser_front web_front;
