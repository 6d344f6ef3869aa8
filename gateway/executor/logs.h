/* logs.h: keeping the start of a job's stdout and stderr, without ever reading it. */
#pragma once

#include "base/error.h"

struct log_stream {
    int pipe; /* owned: -1 once it has ended */
    int file; /* borrowed */
    uint64_t room;
};

/* Copies both streams until they end. What does not fit is dropped. */
MUST_USE bool logs_pump(struct log_stream streams[2], struct error *err);
