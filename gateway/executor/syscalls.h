/* syscalls.h: the job's seccomp allowlist, in the form that each runtime takes. */
#pragma once

#include "base/json.h"

/* The `linux.seccomp` object of an OCI configuration. NULL if out of memory. */
json_t *syscalls_oci(void);

/* A file that holds the same list as a BPF program, open at its start. */
MUST_USE bool syscalls_bpf(int *fd, struct error *err);
