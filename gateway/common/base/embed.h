/* embed.h: files that the build compiles in, with lazaret_embed in cmake/Targets.cmake. */
#pragma once

#include "common/base/slice.h"

/* A table of these ends with a NULL name. A NUL follows each file's bytes. */
struct embedded_file {
    const char *name;
    struct slice bytes;
};

/* NULL if there is no such file. */
static inline const struct embedded_file *embedded_find(const struct embedded_file *files,
                                                        const char *name)
{
    for (; files->name; files++)
        if (strcmp(files->name, name) == 0)
            return files;
    return NULL;
}

#define EMBED_BYTES(label, path)                                                                   \
    extern const uint8_t label[] __attribute__((visibility("hidden")));                            \
    __asm__(".pushsection .rodata\n" #label ":\n.incbin \"" path "\"\n.byte 0\n.popsection")
