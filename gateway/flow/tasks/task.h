/* task.h: a person's order, with the profile, policy, inputs and recipients that it fixed. */
#pragma once

#include "inspection/stage.h"
#include "state/catalog/profile.h"
#include "state/store/page.h"
#include "state/users/principal.h"

/* It starts zeroed. The text borrows from `row`. */
struct task {
    const char *id, *tenant, *requester; /* the last is a user's id */
    /* The highest of the profile's, the policy's and the inputs', then and now. */
    enum classification classification;
    struct profile profile;
    struct policy policy; /* its inputs are declared, also where they were found in the files */
    uint64_t policy_version;
    /* Every file, by its input's name: [{name, input, file, digest, terms, uploader, settings}]. */
    json_t *uploads;
    json_t *inputs; /* {name: its first upload, which also has rows_blob, csv_blob and notices} */
    json_t
        *brief; /* see common/policy/brief.h; or NULL. The policy of a loaded task holds it too */
    int64_t expires_at, closed_at; /* the second is zero while it is not closed */
    struct principal requester_now;
    json_t *row;
};

#define AUTO_TASK AUTO(task_free)
void task_free(struct task *task);

/* This checks nobody's access: see flow/access.h. An unknown id is ERROR_NOT_FOUND. */
MUST_USE bool task_load(struct db *db, const char *id, struct task *out, struct error *err);

/* Without its profile, its policy and `requester_now`, so that a damaged store can still export. */
MUST_USE bool task_load_terms(struct db *db, const char *id, struct task *out, struct error *err);

/* The requester's own, newest first: [{id, created_at, last_job}]. */
MUST_USE bool task_list(struct db *db, const struct principal *requester, struct page *page,
                        json_t **out, struct error *err);

/* [{id, name}], by name. */
MUST_USE bool task_recipients(struct db *db, const struct task *task, json_t **out,
                              struct error *err);

/* Empty if its inputs have no pseudonyms. */
struct secret task_pseudonym_key(const struct task *task);

/* Opens and verifies the staged inputs. Their rows are yet to go through stage_pseudonyms. */
MUST_USE bool task_open_staging(struct store *store, const struct task *task, bool with_csv,
                                struct staging *out, struct error *err);

/* "open", "closed" or "expired". */
const char *task_state(const struct task *task);

/* {id, title, question, parameters, profile, policy, classification, inputs, recipients, attempts,
 * jobs, state, created_at, expires_at, closed_at}. A job is only an id here. */
MUST_USE bool task_describe(struct db *db, const struct task *task, json_t **out,
                            struct error *err);

/* Adds {title, question, parameters} to an object. The first two may be null. */
MUST_USE bool task_add_brief(const struct task *task, json_t *out, struct error *err);
