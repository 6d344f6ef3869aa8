/* runtime.h: a sandbox, as the command that makes it from the workspace. */
#pragma once

#include "common/base/json.h"

/* Where a runtime's command finds the descriptor that goes with it. */
#define RUNTIME_FD 3

/* The arrays hold text. */
struct launch {
    const json_t *args;  /* of the request */
    int filter;          /* the job's seccomp program, borrowed */
    json_t *job;         /* the command to run inside */
    json_t *environment; /* NAME=VALUE, and all that the job gets */
    json_t *command;     /* holds the runtime's program; a runtime_fn adds the rest */
    int fd;              /* -1, unless the runtime_fn sets it */
};

typedef bool runtime_fn(struct launch *launch, struct error *err);
MUST_USE runtime_fn bubblewrap_prepare, gvisor_prepare;

/* `words` ends with NULL. */
MUST_USE static inline bool add_words(json_t *array, const char *const *words, struct error *err)
{
    for (; *words; words++)
        if (!json_push(array, json_string(*words), err))
            return false;
    return true;
}
