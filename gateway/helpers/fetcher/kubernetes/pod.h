/* pod.h: what a pod may have. Whoever made the pod chose all of it, and may have been the agent.
 *
 * The job is the last init container. Those before it may hand the inputs in. The one container is
 * the collector: the operator's image, asleep, which the kubelet starts when all those have ended.
 *
 * allowed.json is the allowlist for the pod's `spec`. In it, `true` allows any value, "a|b" one of
 * those words, [X] a list of X, and "@name" what the file has under that name. An object allows its
 * own members, and any other only if that is empty. */
#pragma once

#include "common/base/json.h"

#define TASK_LABEL "lazaret.task"
#define OUTPUTS "/outputs"

/* `settings` is the backend's. A pod that is refused is ERROR_BAD_INPUT, with a text that reads on
 * from "the pod". */
MUST_USE bool pod_check(const json_t *pod, const json_t *settings, struct error *err);

/* Whether an image's id, as a pod's status gives it, is one of the backend's `images`. */
bool pod_image_is_allowed(const char *id, const json_t *settings);
/* The "sha256:…" at the end of such an id; or NULL. */
const char *pod_image_digest(const char *id);
