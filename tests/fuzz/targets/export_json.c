/* JSON and JSON Lines, as an export. */
#include "tests/fuzz/support/export.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    export_try(slice_of(data, size));
    return 0;
}
