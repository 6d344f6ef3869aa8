/* run.h: one run of Python in a sandbox, from the gateway's side of executor/run.h. Jobs,
 * qualification and the building of environments all come through here. */
#pragma once

#include "backends/sandbox/sandbox.h"

/* Everything is borrowed. */
enum { RUN_MAX_INPUTS = 40 }; /* they share one frame with the code and the logs */

struct run_order {
    struct slice code;
    const struct named_fd *inputs; /* by their names under /inputs; or NULL */
    const struct profile *profile; /* for its budgets, and whether it has a broker */
    json_t *more_parts;            /* beside the environment's; or NULL */
    bool is_online;                /* never for a job */
};

/* The causes that are not a budget's key in a profile. */
#define CAUSE_CANCEL "cancel"
#define CAUSE_EXIT "exit"       /* the code failed by itself */
#define CAUSE_IMPORT "import"   /* it asked for a module that the environment lacks */
#define CAUSE_RUNTIME "runtime" /* the sandbox failed */

/* Start from run_new. It needs run_free whatever happens, which ends a run that is under way. */
struct run {
    int outputs, stdout_file, stderr_file;
    int broker;    /* listening, or -1 */
    json_t *facts; /* {command, budgets}, as they were applied */

    /* After run_finish. Neither text ever holds anything that the code wrote. */
    char cause[16]; /* empty for a run that succeeded */
    char reason[sizeof((struct error *)0)->text];
    uint64_t cpu_ms;

    struct call call;
    struct cgroup cgroup;
    int handback;
    bool is_under_way;
};

#define AUTO_RUN AUTO(run_free)
struct run run_new(void);
void run_free(struct run *run);

/* Returns once the workspace stands. If the executor failed, that shows in run_finish. */
MUST_USE bool run_start(const struct sandbox *sandbox, const struct run_order *order,
                        struct run *run, struct error *err);

/* run_finish must still follow. */
void run_cancel(struct run *run);

/* Returns when every process of the run, and its cgroup, is gone. Cancels the run if `cancel`,
 * which may be -1, becomes readable first. */
void run_finish(struct run *run, int cancel);

/* The start of what the run wrote to `file`, its stdout or stderr, up to the buffer's cap. */
MUST_USE bool run_read_log(int file, struct buffer *out, struct error *err);
