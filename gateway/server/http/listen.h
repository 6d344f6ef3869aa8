/* listen.h: the listening socket. */
#pragma once

#include "state/node/config.h"

struct listener {
    int socket;
    char url[320]; /* how users reach it, with no slash at the end */
};

/* `address` is HOST:PORT or [IPV6]:PORT; port 0 picks a free one. Plain HTTP is refused anywhere
 * but on loopback, unless the configuration says that a proxy is in front. */
MUST_USE bool listener_open(const struct config *config, const char *address, struct listener *out,
                            struct error *err);
