/* run.h: the operation "run".
 *
 * Its arguments are
 *     runtime, program   "bubblewrap" or "gvisor", and where it is installed
 *     parts              {path in the job: path on the host}: all of the job's root, read-only
 *     python             the interpreter among them
 *     inputs             names under /inputs, each with a file `input:NAME`
 *     budgets            by their keys in a profile, in bytes and milliseconds
 *     rlimits            {name: value}, which start.py sets inside the sandbox
 *     cgroup             the group to join, with its limits set
 *     broker             whether to listen on /run/broker.sock
 *     network            whether to stay on the host's network: only to build an environment
 *
 * It reads `code`, and writes `stdout` and `stderr`. Before the job starts it sends one frame on
 * `handback`: {command}, with a descriptor for the outputs and one for the broker's listener.
 * Hanging up on `handback` cancels the job. The reply's data is {cpu_ms, exit_code, stopped_by},
 * the last a budget's key, "cancel" or null. */
#pragma once

#include "common/confine/worker.h"

operation_fn executor_run;
