#include "service/site.h"

#include "agent/routes.h"
#include "api/handlers.h"
#include "approvals/routes.h"
#include "handover/routes.h"
#include "monitor/routes.h"
#include "notify/notifier.h"
#include "oidc/oidc.h"
#include "records/recorder.h"
#include "records/routes/routes.h"
#include "web/web.h"

/* clang-format off */
static const struct route *const tables[] = {
    core_routes,
    agent_routes,
    approval_routes,
    handover_routes,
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
