/* approvals.h: approval, previews and renewal in the API. docs/reviewers/approvals.md describes
 * each route.
 */
#pragma once

#include "server/http/exchange.h"

extern const struct route approval_routes[];
