/* restart.h: starting the launcher and the signer for a server that can start nothing itself.
 *
 * The server may be compromised. It chooses which of the two to start, and no path: those are the
 * ones that the restarter was given before the server read a request. */
#pragma once

#include "common/base/error.h"

/* Answers one order with the helper's pidfd and socket, or with the `problem`. */
MUST_USE bool restart_answer(int control, struct error *err);
