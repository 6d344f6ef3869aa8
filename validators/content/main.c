#include "validators/content/inspect.h"

int main(void)
{
    static const struct operation operations[] = {{"inspect", content_inspect}, {0}};

    return worker_main(&(struct worker){.confinement.encodings = ENCODINGS_OF_POLICY,
                                        .prepare = content_prepare,
                                        .operations = operations});
}
