/* watch.h: staying with a job until it ends, a budget runs out or it is cancelled, and then ending
 * all that is left of it. Its stdout and stderr are copied and counted, never read. */
#pragma once

#include "helpers/executor/meter.h"

enum { STREAM_OUT, STREAM_ERR, STREAM_COUNT };

struct stream {
    int pipe; /* owned: -1 once it has ended */
    int file; /* borrowed */
    uint64_t room;
};

struct watch {
    pid_t runtime;
    int handback; /* a hang-up on it is a cancel */
    struct stream streams[STREAM_COUNT];
    struct meter meter;

    bool cancelled;
    int status; /* as from wait */
};

/* A sandbox that never stood is an error, with what the runtime said. */
MUST_USE bool watch_job(struct watch *watch, struct error *err);
