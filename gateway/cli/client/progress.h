/* progress.h: one line on a terminal that says what a slow command is doing.
 *
 * Nothing is shown unless stderr is a terminal and the work outlasts half a second. Every function
 * ignores NULL, which is what progress_start gives anywhere else. */
#pragma once

#include "common/base/attributes.h"

struct progress;

/* `activity` is a literal, such as "Uploading". */
struct progress *progress_start(const char *activity);
void progress_activity(struct progress *progress, const char *activity);
/* `total` is zero if it is not known. */
void progress_bytes(struct progress *progress, uint64_t done, uint64_t total);

/* Clears the line. */
#define AUTO_PROGRESS AUTO(progress_stop)
void progress_stop(struct progress **progress);
