/* The `schema` worker: holds JSON and XML outputs to the policy's schemas. */
#include "validators/lib/xml/memory.h"
#include "validators/lib/xml/reader.h"
#include "validators/schema/operations.h"

static bool prepare(void **state, struct error *err)
{
    (void)state, (void)err;
    xml_use_pool();
    xml_prepare();
    return true;
}

int main(void)
{
    static const struct operation operations[] = {
        {"validate", schema_validate},
        {"lint", schema_lint},
        {"describe", schema_describe},
        {"edit", schema_edit},
        {0},
    };

    return worker_main(&(struct worker){.prepare = prepare, .operations = operations});
}
