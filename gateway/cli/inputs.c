#include "cli/inputs.h"

bool inputs_from_args(const struct arguments *args, struct exports *out, struct error *err)
{
    char name[NAME_MAX_BYTES + 1];
    struct export_file *file;
    const char *source;
    struct slice key;

    for (size_t i = 0; args_nth(args, "input", i); i++) {
        if (!args_split("input", args_nth(args, "input", i), &key, &source, err) ||
            !exports_add(out, slice_to_text(key, name, sizeof name) ? name : "", &file, err))
            return false;
        file->source = source;
    }
    for (size_t i = 0; args_nth(args, "set", i); i++)
        if (!exports_set(out, args_nth(args, "set", i), err))
            return false;
    return true;
}
