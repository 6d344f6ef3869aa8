/* instance.h: what a backend has made of one job so far, and the codes for why it went no further.
 */
#pragma once

#include "common/base/json.h"

/* The fixed codes that say why a job is where it is. They are all that an agent learns, so none
 * may depend on more than the kind of fault. docs/agents/agents.md lists them. */
#define CODE_JOB_FAILED "job_failed"
#define CODE_DEADLINE "deadline_exceeded"
#define CODE_RUNTIME_UNAVAILABLE "runtime_unavailable"
#define CODE_INTERRUPTED "interrupted"
#define CODE_CHECKS_FAILED "checks_failed"
#define CODE_INSPECTION_UNFINISHED "inspection_unfinished"
#define CODE_INSPECTION_FAILED "inspection_failed"
#define CODE_APPROVAL_NEEDED "approval_needed"
#define CODE_APPROVAL_REFUSED "approval_refused"
#define CODE_INTERNAL "internal_error"

/* What a backend knows of one job. Start from instance_new. */
struct instance {
    const char *code; /* a CODE_ word once the job is to be rejected uninspected; else NULL */
    char reason[sizeof((struct error *)0)->text];
    json_t *producer; /* what made the files, as it really was configured */
    bool is_early;    /* with a failed `produce`: the outputs are not yet complete */
    uint64_t cpu_ms;
    int outputs, stdout_file, stderr_file; /* each -1 if there is none */

    /* What `prepare` leaves for `produce`, and how to free it if that is never called. */
    void *prepared;
    void (*free_prepared)(void *prepared);
};

struct instance instance_new(void);
void instance_free(struct instance *instance);
/* Is true, for `return instance_reject(...)`: a rejected job is not an error. */
PRINTF(3, 4)
bool instance_reject(struct instance *instance, const char *code, const char *format, ...);
