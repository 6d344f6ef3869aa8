/* arguments.h: a command line, checked against its command. */
#pragma once

#include "cli/command.h"

struct argument {
    const struct option_spec *option; /* NULL for an operand */
    const char *value;
    struct buffer text; /* holds the value of an OPTION_READ */
};

struct arguments {
    struct argument *items;
    size_t count;
    bool wants_help;
};

void arguments_free(struct arguments *args);

/* `words` are those after the command's name, ending with NULL. `*out` must start zeroed. */
MUST_USE bool arguments_parse(const struct command *command, char *const *words,
                              struct arguments *out, struct error *err);
