/* print.h: what commands print. The text may be a server's or a job's, so none of it can steer the
 * terminal. */
#pragma once

#include "cli/command.h"

/* One line of JSON. */
MUST_USE bool print_json(const json_t *value, struct error *err);

/* With --json, print_json. Otherwise an indented outline, for people. */
MUST_USE bool print_reply(const struct arguments *args, const json_t *value, struct error *err);

/* The same, of only those members of `reply` that `names` lists. */
MUST_USE bool print_members(const struct arguments *args, json_t *reply, const char *const *names,
                            struct error *err);

/* Code or a log, which may be NULL, with its tabs and with `margin` before each line. */
void print_lines(const char *margin, const char *text);

/* The findings and notices of a verdict, a job or a problem. */
void print_findings(const json_t *verdict);
