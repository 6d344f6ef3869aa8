/* allowance.h: what a task has used of its attempts, its vCPU time and its rehearsals.
 *
 * The agent reads these figures, and is refused by them, so they follow from what it sees of each
 * job. A job holds its whole grant until it is seen to have stopped. It is then charged for its
 * vCPUs over every step of the clock in which it ran, which the agent knows already.
 *
 * A task may ask several questions. Each release that the agent has seen adds the profile's budgets
 * once more, so the agent cannot get itself more tries without a report going out. */
#pragma once

#include "flow/jobs/visibility.h"

struct allowance {
    uint64_t questions_left; /* after the present one */
    uint64_t jobs;
    uint64_t attempts_left, rehearsals_left;
    uint64_t cpu_left_ms;      /* neither spent nor held */
    uint64_t jobs_under_way;   /* not yet seen to have stopped */
    uint64_t jobs_seem_queued; /* started, but not yet seen to have */
    bool is_rehearsing;
    uint64_t closed_jobs, closed_cpu_ms; /* its first jobs, whose charges can no longer change */
};

MUST_USE bool allowance_read(struct db *db, const struct task *task, struct allowance *out,
                             struct error *err);

/* Stores the closed jobs' sum, so that no later reading has to look at them. */
MUST_USE bool allowance_keep(struct db *db, const struct task *task,
                             const struct allowance *allowance, struct error *err);

/* The vCPU time that the task's next job gets, never more than an earlier one got. With too little
 * left it is ERROR_CONFLICT. */
MUST_USE bool allowance_grant(const struct allowance *allowance, const struct profile *profile,
                              uint64_t *cpu_ms, struct error *err);
