/* site.h: every route that the service answers. */
#pragma once

#include "http/dispatch.h"

extern const struct site service_site;
