/* input.h: uploaded exports, and who may use them.
 *
 * Knowing an input's id or digest grants nothing. An input's row is {id, name, digest, size, terms,
 * uploader, created_at, removed_at, recalled_at}; whatever the caller may not see is
 * ERROR_NOT_FOUND. */
#pragma once

#include "state/store/blob.h"
#include "state/store/page.h"
#include "state/users/principal.h"

/* It is neither removed nor recalled. */
bool input_is_usable(const json_t *row);

/* Whether the name is fit to keep and show. */
MUST_USE bool input_check_name(const char *name, struct error *err);

/* Records a durable blob as an input, under the tenant's default terms. */
MUST_USE bool input_create(struct db *db, const struct principal *uploader, const char *name,
                           const struct blob *blob, json_t **row, struct error *err);

/* For those who may use it, its uploader and the tenant's owners. */
MUST_USE bool input_find(struct db *db, const struct principal *caller, const char *id,
                         json_t **row, struct error *err);
MUST_USE bool input_list(struct db *db, const struct principal *caller, struct page *page,
                         json_t **rows, struct error *err);

/* The same, and ERROR_FORBIDDEN unless `user` may use it now, under this policy. The row also
 * has its `settings`, and the reader whom they are `settings_by`. */
MUST_USE bool input_authorize(struct db *db, const struct principal *user, const char *id,
                              const char *policy, json_t **row, struct error *err);

/* How the upload is read when an order does not say, for its readers alone: see
 * common/policy/settings.h. They are held to a policy when a task is made. */
MUST_USE bool input_settings(struct db *db, const struct principal *caller, const char *id,
                             json_t **out, struct error *err);
MUST_USE bool input_change_settings(struct db *db, const struct principal *caller, const char *id,
                                    json_t *settings, struct error *err);

/* An owner may change the terms in any way, the uploader may only tighten them. Where
 * looser terms need a second owner, this and input_change_defaults change nothing, and give a
 * proposal: see state/catalog/proposal.h. */
MUST_USE bool input_change_terms(struct db *db, const struct principal *caller, const char *id,
                                 json_t *change, json_t **row, struct error *err);

/* The terms that the tenant's uploads start with. */
MUST_USE bool input_defaults(struct db *db, const char *tenant, json_t **terms, struct error *err);
MUST_USE bool input_change_defaults(struct db *db, const struct principal *owner, json_t *change,
                                    json_t **terms, struct error *err);

/* For flow/owners alone: these ask for nobody's access or consent. */
MUST_USE bool input_set_terms(struct db *db, const struct principal *caller, const char *id,
                              json_t *terms, struct error *err);
MUST_USE bool input_set_defaults(struct db *db, const struct principal *owner, json_t *terms,
                                 struct error *err);
