/* scan.h: the scan worker's operations. The files that it is handed are untrusted. */
#pragma once

#include "common/confine/worker.h"

/* Loads the signatures that LAZARET_SIGNATURES names, once. */
MUST_USE bool scan_prepare(void **state, struct error *err);
bool scan_is_outdated(const void *state);

/* Proves that the scanner works and is up to date, and says which signatures it has. */
operation_fn scan_status;

/* The same, and then scans every file of the snapshot and every archive member. */
operation_fn scan_files;
