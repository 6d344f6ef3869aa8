/* files.h: the check "files": the snapshot holds what the policy names, and nothing else. */
#pragma once

#include "inspection/snapshot.h"

void check_files(const struct policy *policy, const struct snapshot *snapshot, struct reply *reply);
