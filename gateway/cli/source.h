/* source.h: the snapshot of what `lazaret check` was pointed at. */
#pragma once

#include "inspection/snapshot.h"

/* `from` is the value of --from, or NULL. */
MUST_USE bool source_collect(const struct inspector *inspector, const char *from, const char *path,
                             struct snapshot *out, struct error *err);
