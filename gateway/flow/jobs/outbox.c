#include "flow/jobs/outbox.h"

#include "common/base/clock.h"

bool outbox_note(struct db *db, const char *job, enum job_state state, struct error *err)
{
    return job_state_is_busy(state) ||
           db_run(db, err,
                  "INSERT INTO outbox_events (job, state, created_at) VALUES ($1, $2, $3)"
                  " ON CONFLICT (job, state) DO NOTHING",
                  job, job_state_names[state], clock_now());
}
