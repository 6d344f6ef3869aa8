/* The rules worker: holds a job's typed rows to the policy's invariants. */
#include "common/confine/worker.h"
#include "validators/rules/computed.h"
#include "validators/rules/derive.h"
#include "validators/rules/operations.h"
#include "validators/rules/sql_memory.h"

int main(void)
{
    static const struct operation operations[] = {
        {"check", rules_check},
        {"tables", rules_make_tables},
        {"derive", rules_derive},
        {"lint", rules_lint},
        {0},
    };

    if (sqlite3_config(SQLITE_CONFIG_SINGLETHREAD) != SQLITE_OK || !sql_memory_prepare())
        return EXIT_FAILURE;
    return worker_main(&(struct worker){.operations = operations});
}
