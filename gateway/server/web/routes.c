/* The pages. docs/reviewers/web.md describes each. */
#include "server/api/history/routes.h"
#include "server/api/handlers.h"
#include "server/web/assets.h"
#include "server/web/page.h"
#include "server/web/pages.h"
#include "server/web/sign_in.h"
#include "server/web/web.h"

static bool home(struct exchange *exchange, struct error *err)
{
    const char *path = page_home(&exchange->caller);

    if (path)
        return page_redirect(exchange, "%s", path);
    return page_respond(exchange, &(struct view){"home.html", .title = "Signed in"}, json_object(),
                        err);
}

/* clang-format off */
#define SHOW(pattern, roles, handler) {"GET", pattern, (roles) | VIA_SESSION, handler, BODY_NONE, NULL, NULL}
#define FORM(pattern, roles, handler) {"POST", pattern, (roles) | VIA_SESSION, handler, BODY_FORM, NULL, NULL}

const struct route web_routes[] = {
    {"GET", "/static/{version}/{name}", ROLE_ANYONE, assets_send, BODY_NONE, NULL, NULL},
    SHOW("/",                  ROLE_PERSON, home),
    SHOW("/sign-in",           ROLE_ANYONE, sign_in_show),
    FORM("/sign-in",           ROLE_ANYONE, sign_in_by_token),
    SHOW("/sign-in/{secret}",  ROLE_ANYONE, sign_in_link_show),
    FORM("/sign-in/{secret}",  ROLE_ANYONE, sign_in_by_link),
    FORM("/sign-out",          ROLE_PERSON, sign_out),

    SHOW("/reports",                ROLE_REVIEWER,  web_inbox),
    SHOW("/reports/{id}",           ROLE_REVIEWER,  web_report),
    SHOW("/reports/{id}/downloads", ROLE_REVIEWER,  web_report_downloads),
    FORM("/reports/{id}/renew",     ROLE_REVIEWER,  web_report_renew),

    SHOW("/inputs",                 ROLE_REQUESTER | ROLE_OWNER, web_inputs),
    {"POST", "/inputs",             ROLE_REQUESTER | VIA_SESSION, inputs_upload, BODY_UPLOAD, NULL, NAMES("name")},
    SHOW("/inputs/defaults",        ROLE_OWNER,     web_defaults),
    FORM("/inputs/defaults",        ROLE_OWNER,     web_defaults_change),
    SHOW("/inputs/{id}",            ROLE_REQUESTER | ROLE_OWNER, web_input),
    FORM("/inputs/{id}",            ROLE_REQUESTER | ROLE_OWNER, web_input_change),
    FORM("/inputs/{id}/remove",     ROLE_REQUESTER | ROLE_OWNER, web_input_remove),
    SHOW("/tasks",                  ROLE_REQUESTER, web_tasks),
    FORM("/tasks",                  ROLE_REQUESTER | STORES, web_task_create),
    SHOW("/tasks/new",              ROLE_REQUESTER, web_task_form),
    SHOW("/tasks/{id}",             ROLE_REQUESTER, web_task),
    FORM("/tasks/{id}/close",       ROLE_REQUESTER, web_task_close),
    FORM("/tasks/{id}/token",       ROLE_REQUESTER, web_task_token),
    FORM("/tasks/{id}/again",       ROLE_REQUESTER | STORES, web_task_again),
    SHOW("/jobs/{id}",              ROLE_REQUESTER, web_job),
    SHOW("/jobs/{id}/report",       ROLE_REVIEWER,  web_report_of_job),
    SHOW("/jobs/{id}/progress",     ROLE_REQUESTER, web_job_progress),
    FORM("/jobs/{id}/cancel",       ROLE_REQUESTER | ROLE_OWNER, web_job_cancel),
    FORM("/jobs/{id}/revoke",       ROLE_REQUESTER, web_job_revoke),

    SHOW("/approvals",              ROLE_APPROVER,  web_approvals),
    SHOW("/approvals/{id}",         ROLE_APPROVER,  web_approval),
    FORM("/approvals/{id}",         ROLE_APPROVER,  web_approval_vote),
    SHOW("/approvals/{id}/preview", ROLE_APPROVER,  web_preview),
    SHOW("/approvals/{id}/picture", ROLE_APPROVER,  web_preview_image),

    SHOW("/policies",               ROLE_OWNER,     web_policies),
    SHOW("/policies/{name}",        ROLE_OWNER,     web_policy),
    SHOW("/policies/{name}/changes", ROLE_OWNER,    web_policy_changes),
    SHOW("/editor",                 ROLE_OWNER,     web_editor),
    FORM("/editor",                 ROLE_OWNER,     web_editor_act),
    {"POST", "/editor/sample",      ROLE_OWNER | VIA_SESSION, web_editor_sample, BODY_UPLOAD, NULL, NAMES("name", "as")},
    FORM("/editor/draft",           ROLE_OWNER,     web_editor_draft),
    SHOW("/proposals",              ROLE_OWNER,     web_proposals),
    SHOW("/proposals/{id}",         ROLE_OWNER,     web_proposal),
    FORM("/proposals/{id}",         ROLE_OWNER,     web_proposal_answer),

    SHOW("/recalls",                ROLE_OWNER | ROLE_AUDITOR, web_recalls),
    FORM("/recalls",                ROLE_OWNER,     web_recall_create),
    SHOW("/recalls/new",            ROLE_OWNER,     web_recall_effect),
    SHOW("/recalls/{id}",           ROLE_OWNER | ROLE_AUDITOR, web_recall),
    FORM("/recalls/{id}/lift",      ROLE_OWNER,     web_recall_lift),
    SHOW("/retention",              ROLE_OWNER | ROLE_AUDITOR, web_retention),
    SHOW("/retention/{id}",         ROLE_OWNER | ROLE_AUDITOR, web_retained),
    FORM("/retention/{id}/dispose", ROLE_OWNER,     web_dispose),
    FORM("/retention/{id}/hold",    ROLE_OWNER | ROLE_AUDITOR, web_hold_place),
    FORM("/legal-holds/{id}/lift",  ROLE_AUDITOR,   web_hold_lift),

    SHOW("/audit",                  ROLE_AUDITOR,   web_audit),
    SHOW("/audit/{id}",             ROLE_AUDITOR | ROLE_OWNER, web_audit_story),
    SHOW("/audit/inputs/{id}",      ROLE_AUDITOR,   web_audit_export),
    SHOW("/audit/policies/{name}",  ROLE_AUDITOR,   web_audit_policy),
    SHOW("/audit/save/inputs/{id}", ROLE_AUDITOR,   lineage_download),
    SHOW("/audit/save/checkpoint",  ROLE_AUDITOR,   log_checkpoint),
    SHOW("/audit/save/log",         ROLE_AUDITOR,   log_download),
    SHOW("/audit/save/events.csv",  ROLE_AUDITOR,   events_download_csv),
    SHOW("/audit/save/events.jsonl", ROLE_AUDITOR,  events_download_lines),
    SHOW("/releases/{id}/receipt",  ROLE_REVIEWER,  receipts_of_release),
    SHOW("/jobs/{id}/receipt",      ROLE_REQUESTER | ROLE_OWNER | ROLE_AUDITOR, receipts_of_job),
    {0},
};
/* clang-format on */
