/* Every content validator. The input is a file's name, a line break, and its bytes. */
#include "tests/fuzz/support/forge.h"
#include "tests/fuzz/support/inspect.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    AUTO_BUFFER struct buffer file = buffer_new(16 * MIB);
    struct slice input = slice_of(data, size), name = fuzz_line(&input);

    forge_mend(input, &file);
    fuzz_inspect(name, buffer_slice(&file));
    return 0;
}
