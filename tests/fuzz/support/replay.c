/* In place of libFuzzer: runs a target once on each file of a folder. */
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>

#include "common/base/io.h"
#include "tests/fuzz/support/fuzz.h"

static bool replay(const char *path, struct error *err)
{
    AUTO_BUFFER struct buffer input = buffer_new(16 * MIB);

    if (!io_read_path(path, &input, err))
        return false;
    /* With no room to spare, so that a sanitizer sees a read past the end. */
    AUTO_FREE uint8_t *exact = malloc(input.len ? input.len : 1);

    if (!exact)
        return fail_memory(err);
    memcpy(exact, buffer_text(&input), input.len);
    fprintf(stderr, "%s\n", path);
    LLVMFuzzerTestOneInput(exact, input.len);
    return true;
}

int main(int argc, char **argv)
{
    struct error err = {.text = "name one folder that has inputs in it"};
    AUTO(globfree) glob_t found = {0};
    char pattern[4096];

    snprintf(pattern, sizeof pattern, "%s/*", argv[argc - 1]);
    bool ok = argc == 2 && glob(pattern, 0, NULL, &found) == 0;

    for (size_t i = 0; ok && i < found.gl_pathc; i++)
        ok = replay(found.gl_pathv[i], &err);
    if (!ok)
        fprintf(stderr, "%s\n", err.text);
    return !ok;
}
