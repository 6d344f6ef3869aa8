/* inputs.h: the options --input and --set, of `check` and of `task`. */
#pragma once

#include "cli/command.h"
#include "inspection/exports.h"

#define OPTION_SET                                                                                 \
    {                                                                                              \
        "set", "NAME:KEY=VALUE", "how to read an input, such as ledger:encoding=Windows-1251",     \
            OPTION_REPEATS                                                                         \
    }

/* A file for each --input, with its `source` and its settings. None is opened. */
MUST_USE bool inputs_from_args(const struct arguments *args, struct exports *out,
                               struct error *err);
