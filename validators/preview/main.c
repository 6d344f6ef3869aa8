#include "validators/preview/operations.h"

int main(void)
{
    static const struct operation operations[] = {
        {"text", preview_text},         {"table", preview_table},
        {"workbook", preview_workbook}, {"extracted", preview_extracted},
        {"pixels", preview_pixels},     {0},
    };

    return worker_main(
        &(struct worker){.confinement.encodings = ENCODINGS_OF_POLICY, .operations = operations});
}
