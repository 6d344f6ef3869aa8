/* trial.h: trying a draft policy on past jobs. Each try is recorded.
 *
 * A draft's rules can ask anything of the data, and a pass or a fail is an answer. So only a data
 * owner may try one, on jobs that flow/access.h lets them question. */
#pragma once

#include "compliance/history/replay.h"
#include "state/store/page.h"

enum { TRIAL_JOBS = 10 }; /* at a time, unless the caller says otherwise */

struct trial {
    const struct gateway *gateway;
    const struct principal *owner;
    const struct policy *draft;
};

/* `*out` is replay_draft's. */
MUST_USE bool trial_of_job(const struct trial *trial, const char *job, json_t **out,
                           struct error *err);

/* A list of the same, for a page of the jobs decided under any version of the draft's policy. One
 * that cannot be tried is {job, skipped}. */
MUST_USE bool trial_of_page(const struct trial *trial, struct page *page, json_t **out,
                            struct error *err);
