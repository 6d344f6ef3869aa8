/* fetch.h: what the processes that reach a backend tell the gateway, and how they store a stream.
 *
 * One that fails is tried again. One that knows better succeeds with a refusal in its data. */
#pragma once

#include "common/base/limits.h"
#include "common/wire/reply.h"
#include "common/wire/request.h"

/* Why a pull was rejected. docs/operators/backends.md lists them. */
#define CODE_NO_REFERENCE "reference_not_found"
#define CODE_PRODUCER_REFUSED "producer_refused"
#define CODE_OUTPUTS_CHANGED "outputs_changed"
#define CODE_BACKEND_UNAVAILABLE "backend_unavailable"
#define CODE_PULL_FAILED "pull_failed"

/* The check that a policy's requireObserved adds. */
#define CHECK_OBSERVED "observed"

/* Sets `refusal`, {code, reason}, in the data. Is true, for `return fetch_refuse(...)`. */
PRINTF(3, 4) bool fetch_refuse(struct reply *reply, const char *code, const char *format, ...);

/* The request's file `spool`, which takes no more than an archive of the largest snapshot. */
struct spool {
    int fd;
    uint64_t room;
    bool overflowed;
};

MUST_USE bool spool_open(const struct request *request, struct spool *out, struct error *err);
/* `spool` is a struct spool. It is untyped so that this can be a sink. */
MUST_USE bool spool_add(void *spool, struct slice bytes, struct error *err);
/* After a failed copy: if the spool was the cause, sets `oversize` in the data and is true. */
bool spool_report_overflow(const struct spool *spool, struct reply *reply);
