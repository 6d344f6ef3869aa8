/* OOXML and OpenDocument. The input is a file's name, then its parts as forge_zip takes them. */
#include "tests/fuzz/support/forge.h"
#include "tests/fuzz/support/inspect.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    AUTO_BUFFER struct buffer file = buffer_new(16 * MIB);
    struct slice input = slice_of(data, size);
    struct slice name = slice_head(input, slice_find(input, FORGE_PART));

    forge_zip(slice_skip(input, name.len), &file);
    fuzz_inspect(name, buffer_slice(&file));
    return 0;
}
