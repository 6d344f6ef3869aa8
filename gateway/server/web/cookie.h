/* cookie.h: cookies that no script can read and no other site's form can send. Over HTTPS they are
 * Secure, and their names get the prefix __Host-, so that a sibling domain cannot plant one. */
#pragma once

#include "server/http/exchange.h"

/* Empty if it was not sent. */
struct slice cookie_get(const struct exchange *exchange, const char *name);

/* It lasts until the browser closes. A NULL value removes it. */
void cookie_set(struct exchange *exchange, const char *name, const char *value);
