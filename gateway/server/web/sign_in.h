/* sign_in.h: the sign-in page, and the two ways in that need no provider: a person's token, and a
 * link that works once. */
#pragma once

#include "server/http/exchange.h"

handler_fn sign_in_show, sign_in_by_token, sign_in_link_show, sign_in_by_link, sign_out;

/* The sign-in page, in place of the one that was asked for, and leading back to it. It reads
 * nothing from the store, so it cannot tell what exists. */
handler_fn sign_in_instead;
