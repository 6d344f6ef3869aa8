/* server.h: the launcher's loop. It trusts the gateway and the templates, and reads nothing from a
 * worker but how it ended. */
#pragma once

#include "common/base/error.h"

/* Serves spawns from `control` until the gateway hangs up, then ends everything it started. */
MUST_USE bool launcher_serve(int control, struct error *err);
