/* help.h: --help, from the command table. */
#pragma once

#include <stdio.h>

#include "cli/command.h"

/* The commands whose first word is `family`, or all of them for NULL. Returns how many. */
size_t help_list(FILE *out, const char *family);
void help_command(FILE *out, const struct command *command);
