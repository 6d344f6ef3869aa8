#include <time.h>

#include "validators/synthetic/operations.h"

/* With no zone settled, strftime would look for the host's at every call. */
static bool settle_zone(void **state, struct error *err)
{
    (void)state;
    if (setenv("TZ", "UTC0", 1) < 0)
        return fail_memory(err);
    tzset();
    return true;
}

int main(void)
{
    static const struct operation operations[] = {{"make", synthetic_make}, {0}};

    return worker_main(&(struct worker){.prepare = settle_zone, .operations = operations});
}
