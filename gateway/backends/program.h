/* program.h: running an operator's program for a backend, in the invoker
 * (helpers/command/invoke.h). The server never reads what it prints. */
#pragma once

#include "backends/type.h"

/* Rows for a type's table: what a program is given, and may see. */
/* clang-format off */
#define PROGRAM_SETTINGS \
    {"readable", .kind = SETTING_LIST}, \
    {"environment", .kind = SETTING_VARIABLES}, \
    {"secrets", .kind = SETTING_FILES}, \
    {"secretFiles", .kind = SETTING_FILES}, \
    {"stderrFile", .kind = SETTING_PATH}
/* clang-format on */

/* For a type's `check`: adds the paths that the program will see to `values`. */
MUST_USE bool program_check(const struct config *config, struct node node, json_t *values,
                            struct error *err);
/* Opens the backend's stderrFile. `*fd` stays -1 if it has none. */
MUST_USE bool program_open_log(const struct pull *pull, int *fd, struct error *err);
