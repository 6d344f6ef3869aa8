/* remove.h: an uploader takes an input back. */
#pragma once

#include "state/users/principal.h"

/* Disposes of it as dispose.h does, bytes and all. `*row` is the input as it then is. */
MUST_USE bool input_remove(struct store *store, const struct principal *caller, const char *id,
                           json_t **row, struct error *err);
