/* keys.h: keeping the signing keys from the workers of a server that has been taken over.
 *
 * Such a server cannot open the keys, but it chooses the folder that a collector reads, and the
 * programs that the executor and the invoker run. Where the keys are comes from the launcher's
 * environment, which was settled before the server read a request. */
#pragma once

#include "common/base/error.h"

/* Refuses a folder that holds the keys, or that the server named without being able to open it. */
MUST_USE bool keys_check_folder(int folder, struct error *err);

/* In a mount namespace of one's own: covers the keys with an empty folder, and makes the host's
 * files read-only, so that no program changes what the next start will trust. */
MUST_USE bool keys_cover(struct error *err);
