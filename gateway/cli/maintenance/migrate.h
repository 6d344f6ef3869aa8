/* migrate.h: from the embedded store to PostgreSQL and S3. */
#pragma once

#include "common/base/json.h"

/* Copies the state folder's embedded store to the one that its configuration names, and sets it
 * aside in MIGRATED_FOLDER. A failure leaves it as it was. `*out` is what store_copy gives. */
MUST_USE bool migrate_to_shared(const char *state, json_t **out, struct error *err);
