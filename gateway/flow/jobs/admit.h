/* admit.h: taking an agent's job. A job can change nothing that its task fixed.
 *
 * Every budget is checked in the transaction that adds the job, so concurrent submits cannot pass
 * it together. Every error is fit for the agent to read. */
#pragma once

#include "state/node/gateway.h"
#include "state/users/principal.h"

struct submission {
    const char *task;
    json_t *order;               /* see source.h. It may repeat the task's {profile, inputs} */
    const char *idempotency_key; /* or NULL */
};

struct admission {
    struct id job;
    bool is_replay; /* an earlier submit with this key made the job */
};

MUST_USE bool job_admit(struct gateway *gateway, const struct principal *agent,
                        const struct submission *submission, struct admission *out,
                        struct error *err);
