/* program.h: the settings with which the invoker (helpers/command/invoke.h) runs an operator's
 * program, for a backend or for the blob store's keys. */
#pragma once

#include "state/node/settings.h"

/* Rows for a table of settings: what a program is given, and may see. */
/* clang-format off */
#define PROGRAM_SETTINGS \
    {"readable", .kind = SETTING_LIST}, \
    {"environment", .kind = SETTING_VARIABLES}, \
    {"secrets", .kind = SETTING_FILES}, \
    {"secretFiles", .kind = SETTING_FILES}, \
    {"stderrFile", .kind = SETTING_PATH}
/* clang-format on */

/* Adds the paths that the program will see to `values`. */
MUST_USE bool program_check(const struct config *config, struct node node, json_t *values,
                            struct error *err);
/* Opens the stderrFile. `*fd` stays -1 if there is none. */
MUST_USE bool program_open_log(const json_t *settings, int *fd, struct error *err);
