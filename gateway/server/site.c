#include "server/site.h"

#include "server/api/agent.h"
#include "server/api/approvals.h"
#include "server/api/handlers.h"
#include "server/api/handover.h"
#include "server/api/history/routes.h"
#include "server/api/mcp.h"
#include "server/api/monitor.h"
#include "server/api/notifications.h"
#include "server/oidc/oidc.h"
#include "server/recorder.h"
#include "server/web/web.h"

/* clang-format off */
static const struct route *const tables[] = {
    core_routes,
    agent_routes,
    approval_routes,
    handover_routes,
    mcp_routes,
    monitor_routes,
    notification_routes,
    oidc_routes,
    record_routes,
    web_routes,
    NULL,
};
/* clang-format on */

const struct site service_site = {tables, &web_front, recorder_note_refusal};

static const struct route *const monitor_tables[] = {monitor_routes, NULL};

const struct site monitor_site = {.tables = monitor_tables};
