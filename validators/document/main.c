/* The `document` worker: reads the text of policies, profiles and plans. */
#include "validators/document/read.h"

int main(void)
{
    static const struct operation operations[] = {{"read", document_read}, {0}};

    return worker_main(&(struct worker){.operations = operations});
}
