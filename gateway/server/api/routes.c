/* The routes from an upload to a download. docs/agents/api.md describes each. */
#include "common/policy/settings.h"
#include "flow/orders/order.h"
#include "flow/tasks/terms.h"
#include "server/api/handlers.h"
#include "server/api/paging.h"

#define USER_FIELDS "roles", "groups", "clearance", "email"

/* clang-format off */
const struct route core_routes[] = {
    {"GET",   "/v1/me",                   ROLE_PERSON | ROLE_AGENT,    users_me,          BODY_NONE,   NULL, NULL},
    {"GET",   "/v1/users",                ROLE_ADMIN,                  users_list,        BODY_NONE,   NULL, NULL},
    {"POST",  "/v1/users",                ROLE_ADMIN,                  users_add,         BODY_JSON,   NAMES("name", USER_FIELDS), NULL},
    {"PATCH", "/v1/users/{name}",         ROLE_ADMIN,                  users_change,      BODY_JSON,   NAMES("disabled", USER_FIELDS), NULL},
    {"GET",   "/v1/tenant",               ROLE_PERSON,                 tenant_show,       BODY_NONE,   NULL, NULL},
    {"PATCH", "/v1/tenant",               ROLE_ADMIN,                  tenant_tighten,    BODY_JSON,   NAMES("second_owner", "token_sign_in"), NULL},

    {"GET",   "/v1/proposals",            ROLE_OWNER | ROLE_AUDITOR,   proposals_list,    BODY_NONE,   NULL, NULL},
    {"GET",   "/v1/proposals/{id}",       ROLE_OWNER | ROLE_AUDITOR,   proposals_show,    BODY_NONE,   NULL, NULL},
    {"POST",  "/v1/proposals/{id}",       ROLE_OWNER,                  proposals_answer,  BODY_JSON,   NAMES("decision"), NULL},

    {"POST",  "/v1/policies",             ROLE_OWNER,                  policies_publish,  BODY_TEXT,   NULL, NAMES("allow")},
    {"GET",   "/v1/policies",             ROLE_PERSON,                 policies_list,     BODY_NONE,   NULL, NULL},
    {"GET",   "/v1/policies/{name}",      ROLE_OWNER | ROLE_AUDITOR,   policies_show,     BODY_NONE,   NULL, NULL},
    {"POST",  "/v1/profiles",             ROLE_OPERATOR,               profiles_publish,  BODY_TEXT,   NULL, NULL},
    {"GET",   "/v1/profiles",             ROLE_PERSON,                 profiles_list,     BODY_NONE,   NULL, NULL},

    {"POST",  "/v1/inputs",               ROLE_REQUESTER | ROLE_OWNER, inputs_upload,     BODY_UPLOAD, NULL, NAMES("name")},
    {"GET",   "/v1/inputs",               ROLE_REQUESTER | ROLE_OWNER, inputs_list,       BODY_NONE,   NULL, PAGING_QUERY},
    {"GET",   "/v1/inputs/{id}",          ROLE_REQUESTER | ROLE_OWNER, inputs_show,       BODY_NONE,   NULL, NULL},
    {"PATCH", "/v1/inputs/{id}",          ROLE_REQUESTER | ROLE_OWNER, inputs_change,     BODY_JSON,   terms_keys, NULL},
    {"POST",  "/v1/inputs/{id}/remove",   ROLE_REQUESTER | ROLE_OWNER, inputs_remove,     BODY_NONE,   NULL, NULL},
    {"GET",   "/v1/inputs/{id}/settings", ROLE_REQUESTER | ROLE_OWNER, settings_show,     BODY_NONE,   NULL, NULL},
    {"POST",  "/v1/inputs/{id}/settings", ROLE_REQUESTER | ROLE_OWNER, settings_replace,  BODY_JSON,   NAMES(SETTING_FILE_KEYS, "fields"), NULL},
    {"GET",   "/v1/input-defaults",       ROLE_REQUESTER | ROLE_OWNER, defaults_show,     BODY_NONE,   NULL, NULL},
    {"PATCH", "/v1/input-defaults",       ROLE_OWNER,                  defaults_change,   BODY_JSON,   terms_keys, NULL},

    {"POST",  "/v1/tasks",                ROLE_REQUESTER | STORES,     tasks_create,      BODY_JSON,   NAMES(ORDER_KEYS, ORDER_BRIEF_KEYS, "recipients"), NULL},
    {"POST",  "/v1/previews",             ROLE_REQUESTER,              tasks_preview,     BODY_JSON,   NAMES(ORDER_KEYS), NULL},
    {"GET",   "/v1/tasks/{id}",           ROLE_REQUESTER,              tasks_show,        BODY_NONE,   NULL, NULL},
    {"POST",  "/v1/tasks/{id}/close",     ROLE_REQUESTER | ROLE_OWNER, tasks_close,       BODY_NONE,   NULL, NULL},
    {"POST",  "/v1/tasks/{id}/token",     ROLE_REQUESTER,              tasks_replace_token, BODY_NONE, NULL, NULL},
    {"POST",  "/v1/tasks/{id}/jobs",      ROLE_AGENT | STORES,         jobs_submit,       BODY_JSON,   NAMES("plan", "code", "pull", "profile", "inputs"), NULL},
    {"GET",   "/v1/jobs/{id}",            ROLE_AGENT | ROLE_PERSON,    jobs_show,         BODY_NONE,   NULL, NAMES("wait")},

    {"GET",   "/v1/releases",             ROLE_PERSON,                 releases_list,     BODY_NONE,   NULL, PAGING_QUERY},
    {"POST",  "/v1/releases/{id}/revoke", ROLE_REQUESTER | ROLE_OWNER, releases_revoke,   BODY_JSON,   NAMES("reason"), NULL},
    {"GET",   "/v1/links/{id}/{file...}", ROLE_REVIEWER | VIA_SESSION, links_download,    BODY_NONE,   NULL, NULL},
    {0},
};
/* clang-format on */
