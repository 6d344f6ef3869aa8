/* fingerprint.h: hashing exports in the background.
 *
 * Only the verdict needs the digests, and the rules leave a processor idle, so the hashing runs at
 * low priority beside the whole inspection. */
#pragma once

#include "crypto/digest.h"

struct fingerprints;

/* Call this before anything else reads the files. It keeps descriptors of its own. */
MUST_USE bool fingerprints_start(const int *files, size_t count, struct fingerprints **out,
                                 struct error *err);

/* Waits for the hashing. A file that has changed since the start is ERROR_BAD_INPUT, since its
 * digest might not be that of the bytes which were checked. */
MUST_USE bool fingerprints_get(struct fingerprints *fingerprints, size_t index, struct digest *out,
                               struct error *err);

void fingerprints_free(struct fingerprints **fingerprints);
