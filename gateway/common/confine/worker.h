/* worker.h: the frame of every worker program.
 *
 * The launcher starts a worker program once, as a template. The template loads what is slow to
 * load and never sees data. For each use it forks a child, which locks itself down, receives one
 * request, sends one reply and exits. docs/contributors/workers.md lists the operations. */
#pragma once

#include "common/confine/confine.h"
#include "common/wire/reply.h"
#include "common/wire/request.h"

/* `state` is what `prepare` left. A fault in a file is a finding and a true result; false means
 * that the check could not finish. The process exits straight afterwards. */
typedef bool operation_fn(void *state, const struct request *request, struct reply *reply,
                          struct error *err);

struct operation {
    const char *name;
    operation_fn *run;
};

struct worker {
    struct confinement confinement;
    /* Optional. Runs in the template before every fork, with the host's files in view, so it
     * loads on the first call. It must start no thread. */
    bool (*prepare)(void **state, struct error *err);
    /* Optional. True has the launcher prepare another template, while this one goes on serving. */
    bool (*is_outdated)(const void *state);
    const struct operation *operations; /* ends with a NULL name */
};

/* Returns the exit code for main. */
int worker_main(const struct worker *worker);
