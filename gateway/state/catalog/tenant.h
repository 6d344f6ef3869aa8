/* tenant.h: setting up an installation and its tenants. */
#pragma once

#include "state/store/db.h"

/* Gives a new installation the operator's tenant and the shipped profiles. */
MUST_USE bool installation_prepare(struct db *db, struct error *err);

/* Publishes the shipped policies and profiles that an older installation lacks. It changes no
 * terms, so an input can be used under such a policy only once an owner allows that. */
MUST_USE bool installation_add_shipped(struct store *store, struct error *err);

/* Publishes the shipped standard profile again, with this environment and under its name. */
MUST_USE bool installation_add_profile(struct db *db, const char *environment, json_t **out,
                                       struct error *err);

/* The tenant starts with the shipped policies. Its uploads start as confidential, for their
 * uploader alone, under those policies. */
MUST_USE bool tenant_add(struct db *db, const char *name, const char *actor, struct error *err);

/* [{name, created_at}] */
MUST_USE bool tenant_list(struct db *db, json_t **out, struct error *err);
