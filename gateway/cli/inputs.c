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
        file->file_name = basename(source);
    }
    for (size_t i = 0; args_nth(args, "set", i); i++)
        if (!exports_set(out, args_nth(args, "set", i), err))
            return false;
    return true;
}

static bool put_text(json_t *object, const char *key, const char *text, struct error *err)
{
    return !text || json_put(object, key, json_string(text), err) ||
           fail_as(err, ERROR_INVALID, "every argument must be text in UTF-8");
}

bool brief_from_args(const struct arguments *args, json_t *order, struct error *err)
{
    AUTO_JSON json_t *values = json_object();
    char name[NAME_MAX_BYTES + 1];
    const char *value;
    struct slice key;

    for (size_t i = 0; args_nth(args, "parameter", i); i++) {
        if (!args_split("parameter", args_nth(args, "parameter", i), &key, &value, err))
            return false;
        if (!slice_to_text(key, name, sizeof name) || json_object_get(values, name))
            return fail_as(err, ERROR_INVALID, "give each --parameter once, by its name");
        if (!put_text(values, name, value, err))
            return false;
    }
    return put_text(order, "title", args_value(args, "title"), err) &&
           put_text(order, "question", args_value(args, "question"), err) &&
           (!json_object_size(values) || json_put(order, "parameters", TAKE(values), err));
}
