/* catalog.h: the approved environments. One is all the software that a job can see.
 *
 * The database pins each name to a digest for ever, and the files are in the state folder, under
 * environments/NAME. They are checked against the digest before every job. */
#pragma once

#include "backends/sandbox/sandbox.h"
#include "backends/sandbox/tree.h"
#include "state/store/db.h"

/* Sets `sandbox->environment`. A `name` of NULL gives the host's Python with its standard library
 * and the shared libraries that those load. */
MUST_USE bool environment_attach(struct sandbox *sandbox, const char *name, struct error *err);

/* {name, digest, python, packages: [{name, version}]}; `python` is its version. With a `name` of
 * NULL there are no packages, and the rest is null. */
MUST_USE bool environment_describe(struct db *db, const char *name, json_t **out,
                                   struct error *err);

/* Each as environment_describe gives it, with origin, published_by and published_at. */
MUST_USE bool environment_list(struct db *db, json_t **out, struct error *err);

/* For those who make one. */

/* The `parts` (see executor/run.h) of a finished tree. */
MUST_USE bool environment_parts(const char *tree, json_t **out, struct error *err);

/* Moves `tree` into the catalog. `description` is {origin, interpreter, python, packages}. Another
 * tree under a name that exists is ERROR_CONFLICT; the same tree restores its files. */
MUST_USE bool environment_publish(const struct gateway *gateway, const char *name, const char *tree,
                                  json_t *description, struct error *err);
