/* shared_work.h: doing slow work once for all the threads that want it at the same time. */
#pragma once

#include <pthread.h>

#include "common/base/error.h"

/* It starts zeroed. */
struct shared_work {
    pthread_mutex_t lock;
    struct participant *leaders;
};

typedef bool shared_fn(void *context, struct error *err);

/* Calls `work`, unless another thread is at the work named `key`: then it waits, and has that
 * outcome. Nothing is remembered afterwards, so `work` should first look whether it is still
 * needed. */
MUST_USE bool shared_work_do(struct shared_work *shared, const char *key, shared_fn *work,
                             void *context, struct error *err);
