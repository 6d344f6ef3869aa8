#include <signal.h>
#include <stdio.h>

#include "common/wire/spawn.h"
#include "helpers/restarter/restart.h"

int main(void)
{
    struct error err;

    signal(SIGCHLD, SIG_IGN); /* the server watches them, and the kernel reaps them */
    while (restart_answer(SPAWN_CONTROL_FD, &err))
        continue;
    if (err.kind == ERROR_GONE)
        return 0;
    fprintf(stderr, "lazaret-restarter: %s\n", err.text);
    return 1;
}
