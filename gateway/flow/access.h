/* access.h: who may do what with an input, a task, a job or a release.
 *
 * A route's row says which roles may call it. Everything that depends on the object is decided
 * here, from records that were just read from the database, so a change holds from the next
 * request on. Knowing an id or a digest grants nothing.
 *
 *   To                              One must be                                   Decided by
 *   ------------------------------  --------------------------------------------  ----------------
 *   know of an input                an owner, or one of its users or readers      may_see_input
 *   order reports from it           its user or reader *, under a listed policy   may_use_input
 *   see its rows                    its reader *                                  may_read_input
 *   change its terms                an owner; its uploader, only to tighten them  may_change_terms
 *   remove it                       an owner, or its uploader                     may_remove_input
 *   consent to a proposal           an owner, and not its proposer, who is one    may_consent
 *   see a task                      its requester or its agent                    owns_task
 *   cancel its jobs                 one of those, an owner or an admin            may_cancel
 *   submit and rehearse jobs        its agent, while its requester may use it     may_run_jobs
 *   follow a job's states           one of those, or a user of all its inputs *   may_follow_job
 *   see what a job wrote or chose   a reader of all its inputs *; its agent, if   may_read_rows
 *   (logs, findings, names, times)  the requester is one and the profile agrees
 *   read a job's code               the same, or its requester *                  may_read_code
 *   see and judge a held job        an approver *, and not its requester          may_approve
 *   download a release              a reviewer * whom the policy allows, with a   may_download
 *                                   link of their own                             may_open_link
 *   revoke it, or close its task    its requester, or an owner                    may_revoke
 *   read receipts and history       an auditor *, an owner * or a recipient *;    may_read_history
 *                                   its requester only as a reader or recipient
 *   try a draft policy on a job     an owner *; with a second owner, a reader     may_try_draft
 *
 *   * and cleared for its classification. Everyone must be an active user of its tenant.
 *
 * An input's readers are its uploader and those whom an owner has added. No role makes a reader. */
#pragma once

#include "flow/tasks/task.h"

/* `input` has {terms, uploader}, and was looked up in the user's tenant. */
bool may_see_input(const json_t *input, const struct principal *user);
bool is_cleared_for_input(const json_t *input, const struct principal *user);
bool may_read_input(const json_t *input, const struct principal *user);
bool may_change_terms(const json_t *input, const struct principal *user, const json_t *after);
bool may_remove_input(const json_t *input, const struct principal *user);
bool may_consent(const struct principal *user, const struct principal *proposer);
/* ERROR_FORBIDDEN, with the reason. */
MUST_USE bool may_use_input(const json_t *input, const struct principal *user, const char *policy,
                            struct error *err);

bool is_agent_of(const struct principal *caller, const char *task);
bool is_requester_of(const struct principal *user, const struct task *task);
bool owns_task(const struct task *task, const struct principal *caller);

/* Whether `user` is cleared for the task and may use each of its inputs. ERROR_FORBIDDEN says why
 * not. */
MUST_USE bool may_use_task(const struct task *task, const struct principal *user,
                           struct error *err);
/* The same of its requester, with no reason, since the agent reads it. A closed task is
 * ERROR_CONFLICT. */
MUST_USE bool may_run_jobs(const struct task *task, struct error *err);

bool may_follow_job(const struct task *task, const struct principal *caller);

/* Whether the caller may see the rows of every input, and so whatever a job made of them. For a
 * task with no inputs, clearance is enough. */
bool may_read_rows(const struct task *task, const struct principal *caller);
bool agent_may_read_rows(const struct task *task);
/* The same of a person, whatever the policy: for a task from task_load_terms. */
bool is_reader_of(const struct principal *user, const struct task *task);

/* An agent that saw rows may have put them in its code, but never rows that its requester may not
 * read. */
bool may_read_code(const struct task *task, const struct principal *caller);

typedef bool access_rule(const struct task *task, const struct principal *caller);

/* Whether the task has inputs and each recipient is a reader of them all, so that no release can
 * tell them anything that they may not know. */
MUST_USE bool recipients_read_inputs(struct db *db, const struct task *task, bool *out,
                                     struct error *err);

bool may_approve(const struct task *task, const struct principal *user);
bool may_download(const struct task *task, const struct principal *user);
/* A release that nobody approved because its recipients were readers is theirs while they are. */
bool may_open_link(const struct task *task, const struct principal *user, bool is_for_readers);
/* Why not, as words to follow the user's name, or NULL. */
const char *approver_problem(const struct task *task, const struct principal *user);
const char *recipient_problem(const struct task *task, const struct principal *user);

bool may_cancel(const struct task *task, const struct principal *caller);
bool may_revoke(const struct task *task, const struct principal *caller);

/* A requester can have the job write rows into names, digests and times. So no other role of theirs
 * opens its records, unless they may read the rows. */
bool may_audit(const struct task *task, const struct principal *caller);

/* For an owner who may read the job's history. One who could not become a reader alone, since that
 * `needs_consent`, must not get at the rows by questioning them either. */
bool may_try_draft(const struct task *task, const struct principal *owner, bool needs_consent);

/* `roles` are those in which the caller may ask. `has_link` is whether the job was released to
 * them. */
bool may_read_history(const struct task *task, const struct principal *caller, unsigned roles,
                      bool has_link);
