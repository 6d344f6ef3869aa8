/* lint.h: loading a policy for its owner, with every fault found before a job would find it. */
#pragma once

#include "inspection/inspect.h"

/* policy_load and inspect_policy in one. Workers see only the stored document, so this puts the
 * file, line and column before what they report. `*out` needs policy_free whatever the result. */
MUST_USE bool lint_load(const struct inspector *inspector, const char *path, struct policy *out,
                        struct error *err);

/* The same for text from the network, which only a worker parses, and which must also keep to the
 * service's limits. A fault's text starts with LINT_FILE. */
#define LINT_FILE "policy"
MUST_USE bool lint_text(const struct inspector *inspector, struct slice text, struct policy *out,
                        struct error *err);
