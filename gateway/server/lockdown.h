/* lockdown.h: what the server gives up before it reads a request. docs/threat-model.md says what is
 * left to whoever takes it over. */
#pragma once

#include "state/node/gateway.h"

/* Call it with the store open and the keys made, before starting a thread. */
MUST_USE bool server_lock_down(struct gateway *gateway, struct error *err);

/* Its first half: the rules for every path that the server will open. */
MUST_USE bool server_allow_paths(struct gateway *gateway, int ruleset, struct error *err);
