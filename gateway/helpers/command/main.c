/* The invoker: runs one step of a `command` backend, which is an operator's program.
 *
 * It is process 1 of the program's process namespace, so nothing that the program starts outlives
 * the step. It copies the program's output without reading it. */
#include "helpers/command/invoke.h"

int main(void)
{
    static const struct operation operations[] = {{"invoke", invoke}, {0}};
    static const struct worker worker = {{.grants = GRANT_SUPERVISE}, .operations = operations};

    return worker_main(&worker);
}
