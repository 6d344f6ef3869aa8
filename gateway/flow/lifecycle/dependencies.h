/* dependencies.h: what each job rests on, so that a recall, a search or a disposal can find the
 * job, and whether that may still be relied on. */
#pragma once

#include "state/store/db.h"

/* The kinds that can be recalled, and how each is named. */
#define DEPENDENCY_INPUT "input"             /* its id, and its digest */
#define DEPENDENCY_POLICY "policy"           /* NAME@VERSION */
#define DEPENDENCY_ENVIRONMENT "environment" /* its digest */
#define DEPENDENCY_VALIDATOR "validator"     /* CHECK@VERSION, also cut at its first comma */
/* The others, both named by digest. */
#define DEPENDENCY_REPORT "report" /* a file that a release would deliver */
#define DEPENDENCY_DIGEST "digest" /* anything else that its receipt binds */

/* SQL for the dependency that a recall of `name` withdraws. An input's id stands for its bytes,
 * whoever else has uploaded them. */
#define RECALLED_NAME(name)                                                                        \
    "COALESCE((SELECT named.digest FROM inputs named WHERE named.id = " name "), " name ")"

#define CODE_RECALLED "recalled"

/* Notes what the job's row has gained at that stage. The view `job_dependencies` reads it back. */
enum dependency_stage { AT_ADMISSION, AT_STOP, AT_VERDICT };
MUST_USE bool dependencies_note(struct db *db, const char *job, enum dependency_stage stage,
                                struct error *err);

/* The names that no other job rests on go too. It needs a transaction of db_begin. */
MUST_USE bool dependencies_forget(struct db *db, const char *job, const char *kind,
                                  struct error *err);

/* The job's `reports`, as [{digest}], are gone. A search still finds it by their digests, but
 * whoever asks who needs those bytes no longer has to pass over it. */
MUST_USE bool dependencies_note_disposal(struct db *db, const char *job, const json_t *reports,
                                         struct error *err);

/* ERROR_CONFLICT if anything that was noted for the job stands recalled. */
MUST_USE bool dependencies_check_recalls(struct db *db, const char *job, struct error *err);

/* ERROR_CONFLICT if an input of the job has been disposed of. */
MUST_USE bool dependencies_check_kept(struct db *db, const char *job, struct error *err);

/* Both of those for one input, and the first for one policy, before a task is made with it. */
MUST_USE bool dependencies_check_input(struct db *db, const char *input, struct error *err);
MUST_USE bool dependencies_check_policy(struct db *db, const char *tenant, const char *name,
                                        uint64_t version, struct error *err);
