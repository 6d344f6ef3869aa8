/* versions.h: which runtime and interpreter are really installed. */
#pragma once

#include <sys/stat.h>

#include "base/error.h"

#define BUBBLEWRAP_PATH "/usr/bin/bwrap"
#define PYTHON_PATH "/usr/bin/python3"

struct program_version {
    char text[128];
    struct stat file;
};

struct versions {
    struct program_version bubblewrap, python;
    bool is_root; /* on the host: a user namespace never maps anyone else to 0 */
};

/* A worker's `prepare`: `*state` becomes a struct versions, renewed when a program changes. */
MUST_USE bool versions_prepare(void **state, struct error *err);
