#include "server/api/history/routes.h"

#include "compliance/history/recall.h"
#include "compliance/history/search.h"

#define STEWARDS (ROLE_OWNER | ROLE_AUDITOR)
#define RECALLERS (ROLE_OWNER | ROLE_OPERATOR)

/* clang-format off */
#define GET(pattern, roles, handler, query) {"GET", pattern, roles, handler, BODY_NONE, NULL, query}
#define POST(pattern, roles, handler, fields) {"POST", pattern, roles, handler, BODY_JSON, fields, NULL}

const struct route record_routes[] = {
    GET("/v1/keys/receipt.pem",        ROLE_ANYONE,                  keys_receipt,          NULL),
    GET("/v1/keys/all.pem",            ROLE_ANYONE,                  keys_all,              NULL),
    GET("/v1/releases/{id}/receipt",   ROLE_REVIEWER | ROLE_AUDITOR, receipts_of_release,   NULL),
    GET("/v1/jobs/{id}/receipt",       ROLE_REQUESTER | STEWARDS,    receipts_of_job,       NULL),

    GET("/v1/audit/checkpoint",        ROLE_AUDITOR,                 log_checkpoint,        NULL),
    GET("/v1/audit/verifiers",         ROLE_AUDITOR,                 log_verifiers,         NULL),
    GET("/v1/audit/inclusion",         ROLE_AUDITOR,                 log_inclusion,         NAMES("position")),
    GET("/v1/audit/consistency",       ROLE_AUDITOR,                 log_consistency,       NAMES("size")),
    GET("/v1/audit/log",               ROLE_AUDITOR,                 log_download,          NULL),

    GET("/v1/audit/events",            ROLE_AUDITOR,                 events_search,         NAMES(SEARCH_FILTERS, "limit", "cursor")),
    GET("/v1/audit/events.jsonl",      ROLE_AUDITOR,                 events_download_lines, NAMES(SEARCH_FILTERS)),
    GET("/v1/audit/events.csv",        ROLE_AUDITOR,                 events_download_csv,   NAMES(SEARCH_FILTERS)),
    GET("/v1/audit/jobs/{id}",         STEWARDS,                     events_story,          NULL),

    POST("/v1/audit/jobs/{id}/replay", STEWARDS,                     replays_pinned,        NULL),
    {"POST", "/v1/audit/replay",       ROLE_OWNER,                   replays_draft,         BODY_TEXT, NULL, NAMES("job", "limit", "cursor")},

    POST("/v1/recalls",                RECALLERS,                    recalls_create,        NAMES(RECALL_KINDS, "reason", "dry_run")),
    GET("/v1/recalls",                 RECALLERS | ROLE_AUDITOR,     recalls_list,          NULL),
    GET("/v1/recalls/{id}",            RECALLERS | ROLE_AUDITOR,     recalls_show,          NULL),
    POST("/v1/recalls/{id}/lift",      RECALLERS,                    recalls_lift,          NAMES("reason")),

    POST("/v1/legal-holds",            STEWARDS,                     holds_place,           NAMES("subject", "reason")),
    GET("/v1/legal-holds",             STEWARDS,                     holds_list,            NULL),
    POST("/v1/legal-holds/{id}/lift",  ROLE_AUDITOR,                 holds_lift,            NAMES("reason")),
    GET("/v1/retention/{id}",          STEWARDS,                     retention_show,        NULL),
    POST("/v1/retention/{id}/dispose", ROLE_OWNER,                   retention_dispose,     NAMES("part", "reason")),
    {0},
};
/* clang-format on */
