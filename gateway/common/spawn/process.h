/* process.h: starting one of Lazaret's own programs, with nothing inherited but a socket. */
#pragma once

#include "common/base/error.h"
#include "common/base/path.h"

struct process {
    int pidfd;
    int control; /* its end is SPAWN_CONTROL_FD */
};

/* Where lazaret-NAME is: beside the running program, or in libexec/lazaret beside its folder. */
MUST_USE bool process_locate(const char *name, struct path *out, struct error *err);

/* It gets a session of its own, `environment` and no other descriptor, but for stderr if asked. */
MUST_USE bool process_start(const char *path, char *const *environment, bool keep_stderr,
                            struct process *out, struct error *err);

/* Hangs up, kills it if asked, and waits until it is gone. */
void process_end(struct process *process, bool kill);
