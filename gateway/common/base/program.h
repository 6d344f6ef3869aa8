/* program.h: how `lazaret` and the server begin and end. */
#pragma once

#include "common/base/error.h"

enum exit_code {
    EXIT_PASS = 0,
    EXIT_FAIL = 1,       /* the answer is no: a rejected snapshot, a refused request */
    EXIT_FAULT = 2,      /* in the call, a policy or an input */
    EXIT_UNFINISHED = 3, /* there is no answer */
};

/* The first thing that main does. */
void program_prepare(void);

/* Prints the error, and gives the exit code for it. */
enum exit_code program_report(const struct error *err);

/* Has SIGTERM, SIGINT and the end of a child wait for program_await_stop. Call it before starting a
 * thread or a child. */
void program_hold_signals(void);
/* True at either signal, and false if a child ends first. */
bool program_await_stop(void);
