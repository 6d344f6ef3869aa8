/* keys.h: the values that some columns have had, to find a row that repeats one. */
#pragma once

#include "validators/lib/keys/key.h"
#include "validators/lib/keys/keymap.h"

struct keys {
    struct columns columns;
    struct keymap lines; /* on which each key was first seen */
    struct buffer scratch;
};

MUST_USE bool keys_open(struct columns columns, struct keys *out, struct error *err);
void keys_free(struct keys *keys);

/* Sets `*earlier` to the line of the row that had this key first, or to 0 if it is new. As in SQL,
 * a key with a missing part equals no other. False if memory ran out. */
MUST_USE bool keys_add(struct keys *keys, const struct cell *row, uint64_t line, uint64_t *earlier);
