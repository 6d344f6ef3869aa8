/* steps.h: the three steps of a pull from a pod, and the cluster's qualification. The arguments
 * include the backend's settings. */
#pragma once

#include "common/confine/worker.h"

/* Judges the pod `ref` if it is labelled for `task`. The data then has `pod`, even beside a
 * refusal. Without one it has `waiting`, `failed` or `cluster`. Beside the last, `open` says why
 * the NetworkPolicies do not close the pod, unless they do. */
operation_fn kubernetes_stop;
/* Copies the outputs to `spool` as a tar, if the collector of `pod` is still the one that was seen.
 */
operation_fn kubernetes_read;
/* Deletes `pod`. */
operation_fn kubernetes_remove;
/* The data has `cluster` and `checks`, as probe.h gives them. */
operation_fn kubernetes_qualify;
