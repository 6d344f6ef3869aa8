/* notifications.h: the outbox, for a tenant's admins. docs/agents/api.md lists the
 * route. */
#pragma once

#include "server/http/exchange.h"

extern const struct route notification_routes[];
