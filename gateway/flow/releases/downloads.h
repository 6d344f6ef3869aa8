/* downloads.h: the policy's limit on how often a recipient may fetch each file.
 *
 * The gateway cannot know how much of a reply arrived, so a resumed download is known by its shape:
 * it follows soon after a counted one, and starts further into the file than the request before it.
 * Anything else is a new download, so asking again and again for all but one byte gains little. */
#pragma once

#include "flow/releases/link.h"

/* Counts a request for `len` bytes from `offset`, in the transaction that records it. Past the
 * limit, that is ERROR_GONE. It costs nothing where the policy sets no limit. */
MUST_USE bool downloads_spend(struct db *db, const struct link *link, const char *name,
                              uint64_t offset, uint64_t len, struct error *err);
