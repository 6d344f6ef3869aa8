/* The bundled executor: runs one job's Python under bubblewrap or gVisor.
 *
 * It is process 1 of the job's process namespace, so when it exits, or the launcher kills it, every
 * descendant dies. It parses nothing that the job wrote. */
#include "helpers/executor/run.h"
#include "helpers/executor/survey.h"
#include "helpers/executor/syscalls.h"

int main(void)
{
    static const struct operation operations[] = {
        {"run", executor_run}, {"survey", executor_survey}, {0}};
    static const struct worker worker = {
        {.grants = GRANT_SUPERVISE}, syscalls_prepare, .operations = operations};

    return worker_main(&worker);
}
