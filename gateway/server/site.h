/* site.h: every route that the service answers. */
#pragma once

#include "server/http/dispatch.h"

extern const struct site service_site;
/* For a node that only runs jobs. */
extern const struct site monitor_site;
