/* copies.h: who has already seen or saved what a recall withdraws, going by the audit log.
 *
 * Each list is [{person, how, file, times, first_at, last_at}]. `how` is the event's type, since a
 * view counts too. */
#pragma once

#include "state/store/db.h"

/* Of a job's files. Their names have the job's classification. */
MUST_USE bool copies_of_job(struct db *db, const char *job, bool with_names, json_t **out,
                            struct error *err);

/* Of the staged copies of one upload. */
MUST_USE bool copies_of_input(struct db *db, const char *tenant, const char *input, json_t **out,
                              struct error *err);

/* Sums up the "downloads" of each of `jobs` and `uploads`, either of which may be NULL, as
 * [{person, downloads, views, last_at}]. */
MUST_USE bool copies_by_person(const json_t *jobs, const json_t *uploads, json_t **out,
                               struct error *err);
