/* The collect worker: turns whatever holds a job's files into one stream of plain files. */
#include "validators/collect/folder.h"

int main(void)
{
    static const struct operation operations[] = {{"folder", collect_folder}, {0}};
    static const struct worker worker = {{.grants = GRANT_FOLDER}, .operations = operations};

    return worker_main(&worker);
}
