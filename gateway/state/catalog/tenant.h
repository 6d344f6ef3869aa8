/* tenant.h: setting up an installation and its tenants. */
#pragma once

#include "state/store/db.h"

/* Adds the operator's tenant and the shipped profiles, where they are missing. */
MUST_USE bool installation_prepare(struct db *db, struct error *err);

/* The tenant starts with the shipped policies. Its uploads start as confidential, for their
 * uploader alone, under those policies. */
MUST_USE bool tenant_add(struct db *db, const char *name, const char *actor, struct error *err);

/* [{name, created_at}] */
MUST_USE bool tenant_list(struct db *db, json_t **out, struct error *err);
