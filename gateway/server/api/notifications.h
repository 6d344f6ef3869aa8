/* notifications.h: the outbox, for a tenant's admins. docs/operators/notifications.md describes the
 * route. */
#pragma once

#include "server/http/exchange.h"

extern const struct route notification_routes[];
