/* The `sensitive` worker: searches a job's outputs for what must never be released. */
#include "validators/sensitive/search.h"

int main(void)
{
    static const struct operation operations[] = {
        {"search", sensitive_search},
        {"lint", sensitive_lint},
        {0},
    };

    return worker_main(&(struct worker){.operations = operations});
}
