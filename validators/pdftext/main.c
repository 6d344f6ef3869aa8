#include "common/base/names.h"
#include "validators/pdftext/extract.h"

int main(void)
{
    static const struct operation operations[] = {{"extract", pdftext_extract}, {0}};

    /* The tables that turn Chinese, Japanese and Korean character codes into Unicode. */
    return worker_main(&(struct worker){.confinement.readable = NAMES("/usr/share/poppler"),
                                        .prepare = pdftext_prepare,
                                        .operations = operations});
}
