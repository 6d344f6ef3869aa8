/* backup.h: a whole installation in one folder, and back.
 *
 * A backup has one format whichever store it came from: the embedded store, the rest of the state
 * folder under files/, and backup.json, which is written last. It holds every secret and every
 * confidential byte. Whoever restores one trusts its configuration and keys, but not its disk. */
#pragma once

#include "state/node/gateway.h"

/* Where `lazaret migrate` leaves the embedded store, within the state folder. */
#define MIGRATED_FOLDER "migrated"

/* Both need a folder that is new or empty, and leave it empty if they fail. `*out` is what
 * store_copy gives. */
MUST_USE bool backup_make(struct gateway *gateway, const char *folder, json_t **out,
                          struct error *err);
/* Into the store that the backup's configuration names, or else the file `configuration`. */
MUST_USE bool backup_restore(const char *folder, const char *state, const char *configuration,
                             json_t **out, struct error *err);
