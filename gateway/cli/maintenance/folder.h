/* folder.h: copying and emptying the operator's folders. */
#pragma once

#include "common/base/error.h"
#include "common/base/path.h"

/* Makes the folder, or takes one that is empty. Any other is ERROR_CONFLICT. */
MUST_USE bool folder_make_empty(const char *folder, struct error *err);

/* Copies what is in `from` into `to`, with modes and times, but for the names in `skipped`. A link
 * directly in `from` is followed, since that is how nodes share a folder; a deeper one is copied as
 * a link. Sockets and devices are left out. */
MUST_USE bool folder_copy(const char *from, const char *to, const char *const *skipped,
                          struct error *err);

/* Removes what is in the folder, as far as it can, and follows no link. */
void folder_empty(const char *folder);

/* Everything that was written to the folder's disk is durable when this returns. */
MUST_USE bool folder_sync(const char *folder, struct error *err);
