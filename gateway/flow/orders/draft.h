/* draft.h: a task before it is made. Private to this folder. */
#pragma once

#include "flow/tasks/task.h"
#include "state/node/gateway.h"

/* Set the first two, and leave the rest zeroed. */
struct draft {
    const struct principal *requester;
    json_t *given;
    json_t *order; /* the same, complete */
    struct id id;
    struct task task;
    struct exports exports;
    struct staging staging;
};

#define AUTO_DRAFT AUTO(draft_free)
void draft_free(struct draft *draft);

/* `order`, and with `from`, whatever it leaves out as that earlier task had it. */
MUST_USE bool order_complete(struct db *db, const struct principal *requester, json_t *order,
                             json_t **out, struct error *err);

/* Chooses the profile, the policy and the files, if the requester may use them. */
MUST_USE bool draft_open(struct db *db, struct draft *draft, struct error *err);
/* Whether they still may. */
MUST_USE bool draft_check_again(struct db *db, struct draft *draft, struct error *err);

/* After ERROR_BAD_INPUT, `*problem` is {findings}, as far as the requester may see them. */
MUST_USE bool draft_stage(struct gateway *gateway, struct draft *draft, bool with_csv,
                          json_t **problem, struct error *err);

/* Adds `notices`, as far as the requester may see them, and `agent_sees`: the inputs as the task's
 * contract gives them. */
MUST_USE bool draft_describe_inputs(struct draft *draft, json_t *out, struct error *err);
