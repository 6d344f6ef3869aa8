/* random.h: unguessable ids and secrets. */
#pragma once

#include "common/base/error.h"

/* A short prefix that says what it names, '_', and 128 random bits in hex. An id grants nothing. */
struct id {
    char text[48];
};

/* The same with 256 bits. Only its digest is ever stored. */
struct secret {
    char text[80];
};

MUST_USE bool random_bytes(void *out, size_t len, struct error *err);
MUST_USE bool id_new(const char *prefix, struct id *out, struct error *err);
MUST_USE bool secret_new(const char *prefix, struct secret *out, struct error *err);
