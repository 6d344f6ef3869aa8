/* The bundled executor: runs one job's Python under bubblewrap.
 *
 * It is process 1 of the job's process namespace, so when it exits, or the launcher kills it at the
 * deadline, every descendant dies. It parses nothing that the job wrote. */
#include "executor/run.h"
#include "executor/versions.h"

int main(void)
{
    static const struct operation operations[] = {{"run", executor_run}, {0}};
    static const struct worker worker = {{.grants = GRANT_SUPERVISE}, versions_prepare, operations};

    return worker_main(&worker);
}
