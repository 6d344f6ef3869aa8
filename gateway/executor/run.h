/* run.h: the executor's one operation.
 *
 * Reads `code` and `input:NAME`, and writes `stdout` and `stderr`. Before the job starts it sends
 * one frame on `handback`: what is about to run it, with a descriptor for its outputs. The reply's
 * data is {exit_code}. */
#pragma once

#include "confine/worker.h"

operation_fn executor_run;
