/* observed.h: whether Lazaret saw a job's producer isolated and stopped, or was only told. */
#pragma once

#include "backends/backend.h"

/* {stop, isolation}, for the verdict. */
json_t *observed_describe(const struct assignment *job, const struct instance *instance);

/* If the policy has requireObserved, adds that check to the snapshot's own. */
void observed_check(const struct assignment *job, const struct instance *instance,
                    struct snapshot *snapshot);
/* The same for a past job, from the facts in its receipt. */
void observed_check_again(const struct policy *policy, const json_t *facts,
                          struct snapshot *snapshot);
