/* survey.h: the operation "survey": what is really installed.
 *
 * Runs `program --version`, and survey.py under `python`. The reply's data is {runtime_version,
 * system}, the second as survey.py printed it. */
#pragma once

#include "common/confine/worker.h"

operation_fn executor_survey;
