/* handlers.h: the handlers of api/routes.c, by the file that holds them. */
#pragma once

#include "server/http/exchange.h"

/* inputs.c */
handler_fn inputs_upload, inputs_list, inputs_show, inputs_change, settings_show, settings_replace;
handler_fn inputs_remove, defaults_show, defaults_change;

/* tasks.c */
handler_fn tasks_create, tasks_preview, tasks_show, tasks_close, tasks_replace_token;
handler_fn jobs_submit, jobs_show;

/* releases.c */
handler_fn releases_list, releases_revoke;

/* download.c */
handler_fn links_download;

/* catalog.c */
handler_fn policies_publish, policies_list, policies_show, profiles_publish, profiles_list;

/* users.c */
handler_fn users_me, users_list, users_add, users_change, tenant_show, tenant_tighten;

/* proposals.c. proposals_decide sends no response. */
handler_fn proposals_list, proposals_show, proposals_decide, proposals_answer;
/* Borrows `answer`. A proposal is sent with 202. */
MUST_USE bool respond_or_propose(struct exchange *exchange, unsigned status, json_t *answer,
                                 struct error *err);

/* Ends with a NULL method. */
extern const struct route core_routes[];
