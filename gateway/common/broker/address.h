/* address.h: which addresses a broker may connect to.
 *
 * Whoever answers for an upstream's name is not trusted, so the check is made on the address
 * itself, just before each connection. */
#pragma once

#include <sys/socket.h>

#include "common/base/json.h"

/* "10.1.0.0/16", "2001:db8::/32", or one address. */
bool network_is_valid(const char *text);

/* `networks` is an array of such text. With none, only public unicast addresses are allowed. */
bool address_is_allowed(const struct sockaddr *address, const json_t *networks);
