/* pages.h: the handlers of web/routes.c, by the file that holds them. */
#pragma once

#include "server/http/exchange.h"

/* inbox.c */
handler_fn web_inbox;

/* reports.c */
handler_fn web_report, web_report_of_job, web_report_renew, web_report_downloads;
/* For a request whose first parameter is a link. False unless that has expired or is revoked. */
handler_fn web_report_show_ended;

/* inputs.c */
handler_fn web_inputs, web_input_remove;

/* terms.c */
handler_fn web_input, web_input_change, web_defaults, web_defaults_change;

/* tasks.c */
handler_fn web_tasks, web_task, web_task_create, web_task_close, web_task_token, web_task_again;

/* task_form.c */
handler_fn web_task_form;

/* jobs.c */
handler_fn web_job, web_job_progress, web_job_cancel, web_job_revoke;

/* approvals.c */
handler_fn web_approvals, web_approval, web_approval_vote, web_preview, web_preview_image;

/* policies.c */
handler_fn web_policies, web_policy, web_policy_changes;

/* editor.c */
handler_fn web_editor, web_editor_act, web_editor_sample, web_editor_draft;

/* proposals.c */
handler_fn web_proposals, web_proposal, web_proposal_answer;

/* recalls.c */
handler_fn web_recalls, web_recall_effect, web_recall_create, web_recall, web_recall_lift;

/* retention.c */
handler_fn web_retention, web_retained, web_dispose, web_hold_place, web_hold_lift;

/* audit.c */
handler_fn web_audit, web_audit_export, web_audit_policy, web_audit_story;
