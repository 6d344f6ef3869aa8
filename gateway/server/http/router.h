/* router.h: matching a target against the tables of routes. */
#pragma once

#include "server/http/exchange.h"

/* Sets the exchange's route and params. */
MUST_USE bool router_find(const struct route *const *tables, const char *method,
                          struct exchange *exchange, struct error *err);

/* The methods that the target has routes for. */
struct name_list router_methods(const struct route *const *tables, const struct target *target);
