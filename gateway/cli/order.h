/* order.h: ordering a task from the command line, for `task` and `mcp`. */
#pragma once

#include "cli/inputs.h"

/* clang-format off */
#define ORDER_OPTIONS                                                                              \
    {"profile", "NAME@VERSION", "from `lazaret profile list` (default: standard)", 0},             \
    {"policy", "NAME", "for a profile that admits any", 0},                                        \
    {"from", "TASK", "an earlier task, which gives whatever is left out", 0},                      \
    {"input", "NAME=FILE", "an input: a file to upload, or an upload's id", OPTION_REPEATS},       \
    OPTION_SET
#define OPTION_RECIPIENT {"recipient", "USER", "who gets the report (default: you)", OPTION_REPEATS}
/* clang-format on */

/* What ORDER_OPTIONS say, having uploaded the files that they name. */
MUST_USE bool order_from_args(const struct arguments *args, json_t **out, struct error *err);

/* The same with BRIEF_OPTIONS and OPTION_RECIPIENT: the body of POST /v1/tasks. */
MUST_USE bool task_from_args(const struct arguments *args, json_t **out, struct error *err);
