/* server_process.h: running the server, which is a program of its own. */
#pragma once

#include <sys/types.h>

#include "common/base/error.h"

/* Becomes the server, so it returns only on failure. `listen` may be NULL. */
MUST_USE bool server_become(const char *state, const char *listen, struct error *err);

/* A server beside this process, which dies with it. It starts zeroed. */
struct server_process {
    pid_t pid;
    char url[320];
};

#define AUTO_SERVER_PROCESS AUTO(server_process_stop)

/* Returns once it listens. From then on SIGTERM and SIGINT wait for server_process_wait. */
MUST_USE bool server_process_start(const char *state, const char *listen,
                                   struct server_process *out, struct error *err);
/* Returns at either signal, and fails if the server ends first. */
MUST_USE bool server_process_wait(struct server_process *server, struct error *err);
void server_process_stop(struct server_process *server);
