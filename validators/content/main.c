#include "validators/content/inspect.h"

int main(void)
{
    static const struct operation operations[] = {{"inspect", content_inspect}, {0}};

    return worker_main(&(struct worker){.prepare = content_prepare, .operations = operations});
}
