/* approvals.h: approval, previews and renewal in the API. docs/agents/api.md lists
 * each route.
 */
#pragma once

#include "server/http/exchange.h"

extern const struct route approval_routes[];
