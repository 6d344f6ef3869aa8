/* kubernetes.h: the gateway's side of a pull from a pod (helpers/fetcher/kubernetes/steps.h), and
 * the evidence that the pod's cluster enforces NetworkPolicies.
 *
 * That evidence rests on the cluster's address, authority and minor version, the namespace, the
 * runtime class and the pods' address families. It stands until one of those changes, or a later
 * qualification fails. */
#pragma once

#include "backends/sandbox/qualify/qualify.h"
#include "backends/type.h"

/* Probes the cluster of the backend with this name, and stores the evidence, passed or not. */
MUST_USE bool kubernetes_qualify_backend(const struct gateway *gateway, const char *backend,
                                         struct qualification *out, struct error *err);

/* The same, for a pull that has its settings. */
MUST_USE bool kubernetes_qualify(struct pull *pull, struct qualification *out, struct error *err);
