/* files.h: the key files, which no other program of Lazaret's reads as keys.
 *
 * They are 1.pem, 2.pem and so on. Each is a generation, with one key of each kind, and only the
 * newest keeps its private halves. */
#pragma once

#include <sys/stat.h>

#include "common/crypto/keyring.h"

/* It starts zeroed, but for `folder`. */
struct key_files {
    const char *folder;
    unsigned generations;
    struct stat newest; /* as it was when `ring` was read */
    struct keyring ring;
};

/* Reads them again if they have changed, so that a rotation reaches every node that shares the
 * folder. With no file, the ring is empty. */
MUST_USE bool key_files_refresh(struct key_files *files, struct error *err);

/* Writes a new generation, and strips the older ones of their private halves. */
MUST_USE bool key_files_add(struct key_files *files, struct error *err);
