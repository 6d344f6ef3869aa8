/* network.h: what a namespace's NetworkPolicies, added together, allow a pod.
 *
 * It says nothing of whether the cluster enforces them: probe.h tries that. */
#pragma once

#include "common/base/json.h"

/* True if they allow nothing in either direction, and have been there since before the pod.
 * Otherwise `why` says what is open. */
MUST_USE bool network_is_closed(const json_t *policies, const json_t *pod, struct error *why);
/* True if they allow it everything with every pod of its namespace. */
bool network_is_open_to_namespace(const json_t *policies, const json_t *pod);
