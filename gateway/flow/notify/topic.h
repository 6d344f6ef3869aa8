/* topic.h: who is told what, when a job comes to each state. */
#pragma once

#include "flow/lifecycle/state.h"

enum audience { AUDIENCE_REQUESTER, AUDIENCE_APPROVERS, AUDIENCE_RECIPIENTS };

struct topic {
    const char *type; /* stored in the outbox, and sent to webhooks */
    enum job_state state;
    enum audience audience;
    const char *subject, *text; /* ASCII */
};

extern const struct topic topics[]; /* ends with a NULL type */

/* NULL if there is none. */
const struct topic *topic_find(const char *type);
