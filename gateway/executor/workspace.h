/* workspace.h: the folders of one job. They are in memory and in this mount namespace alone, so
 * nothing is left on the host, however the job or the gateway ends. */
#pragma once

#include "wire/request.h"

#define WORKSPACE "/tmp"
#define WORKSPACE_CODE WORKSPACE "/code"
#define WORKSPACE_INPUTS WORKSPACE "/inputs"
#define WORKSPACE_OUTPUTS WORKSPACE "/outputs"
#define WORKSPACE_TMP WORKSPACE "/tmp"

/* `*outputs` keeps the job's files alive, for as long as someone holds it. */
MUST_USE bool workspace_build(const struct request *request, int *outputs, struct error *err);
