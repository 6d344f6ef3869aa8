#include "validators/scan/scan.h"

int main(void)
{
    static const struct operation operations[] = {
        {"scan", scan_files},
        {"status", scan_status},
        {0},
    };
    static const struct worker worker = {
        .confinement = {.grants = GRANT_TMP, .encodings = ENCODINGS_OF_OFFICE},
        .prepare = scan_prepare,
        .is_outdated = scan_is_outdated,
        .operations = operations,
    };

    return worker_main(&worker);
}
