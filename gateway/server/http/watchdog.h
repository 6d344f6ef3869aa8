/* watchdog.h: deadlines for clients.
 *
 * The HTTP library only times out silence, which one byte a minute defeats. Here a client gets a
 * fixed time for a request's head, and earns more only by moving bytes at a minimum rate. When
 * every place is taken, the connection that has gone longest without showing a credential makes
 * room, so idle sockets cannot lock anyone out. Nor can a tenant, which gets half of the places. */
#pragma once

#include "common/base/limits.h"

struct watchdog;
struct watch; /* one connection; every function below ignores NULL */

/* Borrows `limits`. */
MUST_USE bool watchdog_start(const struct limits *limits, struct watchdog **out, struct error *err);
/* Every watch must have been closed. */
void watchdog_stop(struct watchdog *watchdog);

/* `socket` must stay open until watch_close. NULL means that the connection was turned away. */
struct watch *watch_open(struct watchdog *watchdog, int socket);
void watch_close(struct watch *watch);

/* The clock starts again, for the next request. */
void watch_await_request(struct watch *watch);
/* The request has a credential, so its connection will not be closed to make room. ERROR_BUSY if
 * the tenant has its share already. */
MUST_USE bool watch_trust(struct watch *watch, const char *tenant, struct error *err);
/* The client has sent, or been handed, this many bytes. */
void watch_credit(struct watch *watch, size_t bytes);
/* The gateway is working, so the time is not the client's, and the connection takes no place. The
 * next credit ends this. */
void watch_pause(struct watch *watch);
