/* service.h: the running gateway: its launcher, store, runners and HTTP front. */
#pragma once

#include "flow/jobs/runner.h"
#include "flow/notify/notifier.h"
#include "server/http/server.h"
#include "server/trials.h"
#include "state/node/member.h"

/* With its address, the one line that the server prints. */
#define SERVICE_READY "Listening on "

/* It starts zeroed, and needs service_stop whatever happens. */
struct service {
    struct gateway gateway;
    struct front front;
    struct member node;
    struct runner *runner;
    struct notifier *notifier;
    struct server *server;
    struct trials *trials;
    struct news_feed *news;
    int stopped; /* an eventfd, which calls off every worker that is left */
    int lock;
    bool is_locked;
};

/* `listen` overrides the configuration's, unless it is NULL. Call this before starting a thread:
 * it confines the process for good (lockdown.h). */
MUST_USE bool service_start(const char *state, const char *listen, struct service *out,
                            struct error *err);

/* Returns at SIGTERM or SIGINT. Fails if the restarter ends, since only a new server can have
 * another. */
MUST_USE bool service_wait(struct error *err);

/* Lets the jobs under way finish, within reason, while it still answers requests. */
void service_stop(struct service *service);
