/* booking.h: a rehearsal's place in its task's budget, and among those that run at once. */
#pragma once

#include "backends/backend.h"
#include "flow/tasks/task.h"

/* Uses up one rehearsal, and audits it. `*left` is how many remain. */
MUST_USE bool booking_begin(struct db *db, const struct task *task,
                            const struct assignment *rehearsal, uint64_t *left, struct error *err);

/* Frees the place. A rehearsal that the gateway could not run is given back. */
void booking_end(const struct assignment *rehearsal, bool has_run);
