/* pull.h: jobs whose files come from a sandbox that is not ours. docs/operators/backends.md
 * describes them.
 *
 * The agent chooses only a backend's name and a reference, and is not trusted with either: where
 * the backend is comes from the operator, and the reference must be the task's own. */
#pragma once

#include "backends/backend.h"
#include "common/wire/fetch.h"

/* The one backend that needs no configuration. */
#define UPLOAD_BACKEND "upload"

extern const struct backend pull_backend;

/* Reads the section `backends`, so that a fault in it stops the service from starting. */
MUST_USE bool pull_check_config(const struct config *config, struct error *err);
/* The same, adding to `files` the paths that backends read and the configuration does not name,
 * such as those in a kubeconfig. */
MUST_USE bool pull_list_files(const struct config *config, json_t *files, struct error *err);
/* Whether the job's {backend, ref} may be admitted. The agent may read the error. */
MUST_USE bool pull_check_order(const struct assignment *job, struct error *err);

/* How long to keep at it. */
struct patience {
    int64_t tries;
    int64_t wait_ms; /* for outputs that are not yet complete */
};

struct patience pull_patience(const struct assignment *job);
