/* command.h: what a command is, and how it reads its arguments.
 *
 * A command is a `const struct command command_NAME` in this folder: the build gathers them into
 * `commands`. Parsing, --help and the error for an unknown flag all come from the struct. */
#pragma once

#include "common/base/json.h"
#include "common/base/program.h"

enum option_flags {
    OPTION_REQUIRED = 1 << 0,
    OPTION_REPEATS = 1 << 1,
    /* It names a small file, and its value is that file's text. It is read once, so a pipe will do.
     */
    OPTION_READ = 1 << 2,
};

struct option_spec {
    const char *name;  /* without the dashes */
    const char *value; /* its placeholder in the help, or NULL for a switch */
    const char *help;
    unsigned flags;
};

#define OPTIONS(...) ((const struct option_spec[]){__VA_ARGS__, {0}})
#define OPTION_JSON                                                                                \
    {                                                                                              \
        "json", NULL, "print JSON", 0                                                              \
    }

struct arguments;

struct command {
    const char *name;     /* one word, or two: "policy lint" */
    const char *operands; /* "SOURCE", "TASK [FILE]", "FILE..." or "": this also fixes how many */
    const char *summary;
    const char *example;
    const struct option_spec *options; /* or NULL */
    /* False prints `err`, and exits with the code for its kind. `*code` starts as EXIT_PASS. */
    bool (*run)(const struct arguments *args, enum exit_code *code, struct error *err);
};

extern const struct command *const commands[]; /* sorted by name; ends with NULL */

/* NULL where there is none. */
const char *args_value(const struct arguments *args, const char *option);
const char *args_nth(const struct arguments *args, const char *option, size_t index);
const char *args_operand(const struct arguments *args, size_t index);
bool args_has(const struct arguments *args, const char *option);

/* Splits NAME=VALUE, the form that `option` takes. */
MUST_USE bool args_split(const char *option, const char *text, struct slice *name,
                         const char **value, struct error *err);

/* Each use of a repeatable option, split at commas, as an array of text; NULL if it is absent. */
MUST_USE bool args_list(const struct arguments *args, const char *option, json_t **out,
                        struct error *err);
