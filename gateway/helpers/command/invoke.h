/* invoke.h: running an operator's program where it cannot see the gateway's state.
 *
 * The arguments are `argv`, `visible` (the host's paths that it sees), and `environment`, `secrets`
 * and `secretFiles`, each by a variable's name. Its stdout goes to `spool` and its stderr to
 * `stderr`, where those are handed over. Stderr is never passed on: it may show a credential. */
#pragma once

#include "common/confine/worker.h"

operation_fn invoke;
