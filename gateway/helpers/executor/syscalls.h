/* syscalls.h: the job's seccomp allowlist, in the form that each runtime takes. */
#pragma once

#include "common/base/json.h"

/* The `linux.seccomp` object of an OCI configuration. NULL if out of memory. */
json_t *syscalls_oci(void);

/* A worker's `prepare`. Its state is the descriptor of a file that holds the same list as BPF. */
MUST_USE bool syscalls_prepare(void **state, struct error *err);
