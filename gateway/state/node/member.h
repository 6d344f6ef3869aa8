/* member.h: this node's part in the installation: the `node` section of the configuration. */
#pragma once

#include "state/node/config.h"

struct member {
    char name[NAME_MAX_BYTES + 20]; /* the same after a restart, and no other node's */
    bool serves_api, runs_jobs;
    uint64_t lease_ms;
    uint64_t drain_ms;
};

MUST_USE bool member_read(const struct config *config, struct member *out, struct error *err);
