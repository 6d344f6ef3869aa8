/* docker.h: the three steps of a pull from a container. The arguments include the backend's
 * settings. */
#pragma once

#include "common/confine/worker.h"

/* Stops the container `ref` if it is labelled for `task`. The data then has `container`, as it
 * really was configured, even beside a refusal. */
operation_fn docker_stop;
/* Copies its outputs to `spool` as a tar, if `container` has not been started again. */
operation_fn docker_read;
/* Removes `container`, with its anonymous volumes. */
operation_fn docker_remove;
