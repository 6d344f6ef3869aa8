/* A packed export. The input is the packed file, or a zip's members as forge_zip takes them. */
#include "tests/fuzz/support/export.h"
#include "tests/fuzz/support/forge.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    AUTO_BUFFER struct buffer zip = buffer_new(16 * MIB);
    struct slice input = slice_of(data, size);

    if (slice_starts_with(input, FORGE_PART))
        forge_zip(input, &zip);
    export_try(zip.len ? buffer_slice(&zip) : input);
    return 0;
}
