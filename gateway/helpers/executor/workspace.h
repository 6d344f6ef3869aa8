/* workspace.h: the folders of one job. They are in memory and in this mount namespace alone, so
 * nothing is left on the host, however the job or the gateway ends. */
#pragma once

#include "common/wire/request.h"

#define WORKSPACE "/tmp"
#define WORKSPACE_ROOT WORKSPACE "/root" /* read-only: the environment, /code and /inputs */
#define WORKSPACE_OUTPUTS WORKSPACE "/outputs"
#define WORKSPACE_TMP WORKSPACE "/tmp"
#define WORKSPACE_RUN WORKSPACE "/run"
#define WORKSPACE_RUNTIME WORKSPACE "/runtime" /* the runtime's own files, which no job sees */

struct workspace {
    int outputs; /* keeps the job's files alive, for as long as someone holds it */
    int broker;  /* listening, or -1 */
};

MUST_USE bool workspace_build(const struct request *request, struct workspace *out,
                              struct error *err);

/* Writes a new file that anyone may read. */
MUST_USE bool workspace_write(const char *path, struct slice bytes, struct error *err);
