/* inputs.h: the options that `check` and `task` share. */
#pragma once

#include "cli/command.h"
#include "inspection/exports.h"

#define OPTION_SET                                                                                 \
    {                                                                                              \
        "set", "NAME:KEY=VALUE", "how to read an input, such as ledger:encoding=Windows-1251",     \
            OPTION_REPEATS                                                                         \
    }

/* clang-format off */
#define BRIEF_OPTIONS                                                                              \
    {"title", "TEXT", "what to call the report, and its files", 0},                                \
    {"question", "TEXT", "what it should answer", 0},                                              \
    {"parameter", "NAME=VALUE", "a value that the policy asks for", OPTION_REPEATS}
/* clang-format on */

/* Adds what those options say to an order. */
MUST_USE bool brief_from_args(const struct arguments *args, json_t *order, struct error *err);

/* A file for each --input, with its `source` and its settings. None is opened. */
MUST_USE bool inputs_from_args(const struct arguments *args, struct exports *out,
                               struct error *err);
