/* monitor.h: what the platform's own tools ask: health, metrics and the API's description. */
#pragma once

#include "server/http/exchange.h"

extern const struct route monitor_routes[];
