/* probe.h: whether a cluster enforces NetworkPolicies, which its API accepts either way.
 *
 * It makes three pods of the collector's image, and sends nothing to any other address. The probe
 * is labelled as a job is. The listener and the control are labelled so that the shipped policies
 * leave them open. Each attempt is watched by its sender and by its receiver. */
#pragma once

#include "common/wire/reply.h"
#include "helpers/fetcher/kubernetes/api.h"

/* Sets `cluster` (cluster_describe) and `checks`, [{name, result, inside, outside}], in the data.
 * The pods are deleted whatever the result. */
MUST_USE bool probe_cluster(struct cluster *cluster, struct reply *reply, struct error *err);
