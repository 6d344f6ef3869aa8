/* fingerprint.h: hashing exports in the background.
 *
 * Only the verdict needs the digests, so the hashing runs beside the checks. */
#pragma once

#include "common/crypto/digest.h"

struct fingerprints;

/* Call this before anything else reads the files. It keeps descriptors of its own. */
MUST_USE bool fingerprints_open(const int *files, size_t count, struct fingerprints **out,
                                struct error *err);

/* Starts the hashing, unless it has started. It ignores NULL. */
void fingerprints_start(struct fingerprints *fingerprints);

/* Waits for the hashing. A file that has changed since it was opened is ERROR_BAD_INPUT, since its
 * digest might not be that of the bytes which were checked. */
MUST_USE bool fingerprints_get(struct fingerprints *fingerprints, size_t index, struct digest *out,
                               struct error *err);

void fingerprints_free(struct fingerprints **fingerprints);
