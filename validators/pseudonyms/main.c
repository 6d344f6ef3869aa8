/* The pseudonyms worker: an input's rows as a plan may see them. It alone gets the task's key. */
#include "validators/pseudonyms/disguise.h"

int main(void)
{
    static const struct operation operations[] = {{"disguise", disguise_input}, {0}};

    return worker_main(&(struct worker){.prepare = disguise_prepare, .operations = operations});
}
