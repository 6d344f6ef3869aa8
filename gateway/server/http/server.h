/* server.h: the HTTP front: a connection costs no thread, and yet a handler may block. */
#pragma once

#include "server/http/dispatch.h"

struct server;

/* Takes the listening socket over. Borrows the gateway, the front and the site. */
MUST_USE bool server_start(struct gateway *gateway, struct front *front, const struct site *site,
                           int socket, struct server **out, struct error *err);

/* Ends the waits, lets the handlers finish, and closes every connection. */
void server_stop(struct server *server);
