/* The table worker: it reads exports forgivingly, and a job's tables strictly. */
#include <locale.h>
#include <time.h>

#include "validators/lib/xml/memory.h"
#include "validators/lib/xml/reader.h"
#include "validators/table/operations.h"

static bool prepare(void **state, struct error *err)
{
    (void)state;
    if (!setlocale(LC_CTYPE, "C.UTF-8"))
        return fail(err, "the locale C.UTF-8 is missing: install libc-bin");
    xml_use_pool();
    xml_prepare();
    tzset();
    return true;
}

static const struct operation operations[] = {
    {"stage", table_stage},
    {"parse", table_parse},
    {"lint", table_lint},
    {"describe", table_describe},
    {"places", table_places},
    {"verify", table_verify},
    {"csv", table_csv},
    {"preview", table_preview},
    {"parameters", table_parameters},
    {0},
};

int main(void)
{
    return worker_main(&(struct worker){.confinement.encodings = ENCODINGS_OF_POLICY,
                                        .prepare = prepare,
                                        .operations = operations});
}
