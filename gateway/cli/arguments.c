#include "cli/arguments.h"

#include "cli/saved.h"
#include "common/base/names.h"

enum { MAX_OPTIONS = 32 };
#define READ_MAX_BYTES (4 * KIB)

void arguments_free(struct arguments *args)
{
    for (size_t i = 0; i < args->count; i++)
        buffer_free(&args->items[i].text);
    free(args->items);
    *args = (struct arguments){0};
}

const char *args_nth(const struct arguments *args, const char *option, size_t index)
{
    for (const struct argument *item = args->items; item < args->items + args->count; item++) {
        bool matches =
            option ? item->option && strcmp(item->option->name, option) == 0 : !item->option;

        if (matches && index-- == 0)
            return item->value;
    }
    return NULL;
}

const char *args_value(const struct arguments *args, const char *option)
{
    return args_nth(args, option, 0);
}

const char *args_operand(const struct arguments *args, size_t index)
{
    return args_nth(args, NULL, index);
}

bool args_has(const struct arguments *args, const char *option)
{
    return args_value(args, option) != NULL;
}

bool args_split(const char *option, const char *text, struct slice *name, const char **value,
                struct error *err)
{
    const char *equals = strchr(text, '=');

    if (!equals || equals == text || !equals[1])
        return fail_as(err, ERROR_INVALID, "--%s takes NAME=VALUE, not \"%s\"", option, text);
    *name = slice_of(text, (size_t)(equals - text));
    *value = equals + 1;
    return true;
}

bool args_list(const struct arguments *args, const char *option, json_t **out, struct error *err)
{
    AUTO_JSON json_t *list = json_array();
    struct slice rest, item;

    for (size_t i = 0; args_nth(args, option, i); i++)
        for (rest = slice_text(args_nth(args, option, i)); rest.len;) {
            slice_split(&rest, ',', &item);
            if (!json_push(list, json_visible(slice_trim(item), item.len), err))
                return false;
        }
    *out = args_has(args, option) ? TAKE(list) : NULL;
    return true;
}

static bool find_option(const struct command *command, struct slice name,
                        const struct option_spec **out, struct error *err)
{
    const char *known[MAX_OPTIONS + 1] = {0};
    char typed[NAME_MAX_BYTES + 1] = "";

    for (size_t i = 0; command->options && command->options[i].name && i < MAX_OPTIONS; i++) {
        *out = &command->options[i];
        known[i] = (*out)->name;
        if (slice_is(name, known[i]))
            return true;
    }
    const char *nearest =
        slice_to_text(name, typed, sizeof typed) ? names_nearest(known, typed) : NULL;

    if (nearest)
        return fail_as(err, ERROR_INVALID, "there is no option --%s. Did you mean --%s?", typed,
                       nearest);
    return fail_as(err, ERROR_INVALID, "there is no option --%.*s", SLICE_ARGS(name));
}

/* Takes the option at `**words`, and its value from the next word if need be. */
static bool take_option(const struct command *command, char *const **words, struct arguments *out,
                        struct error *err)
{
    struct slice rest = slice_skip(slice_text(**words), 2), name;
    bool has_value = slice_split(&rest, '=', &name);
    const char *value = has_value ? strchr(**words, '=') + 1 : "";
    const struct option_spec *option;

    if (!find_option(command, name, &option, err))
        return false;
    if (!option->value && has_value)
        return fail_as(err, ERROR_INVALID, "--%s takes no value", option->name);
    if (option->value && !has_value && !(value = *++*words))
        return fail_as(err, ERROR_INVALID, "--%s needs a value: %s", option->name, option->value);
    if (args_has(out, option->name) && !(option->flags & OPTION_REPEATS))
        return fail_as(err, ERROR_INVALID, "--%s is given twice", option->name);
    out->items[out->count++] = (struct argument){option, .value = value};
    return true;
}

static bool check_complete(const struct command *command, const struct arguments *args,
                           struct error *err)
{
    struct slice rest = slice_text(command->operands), word;
    size_t index = 0;

    for (const struct option_spec *option = command->options; option && option->name; option++)
        if (option->flags & OPTION_REQUIRED && !args_has(args, option->name))
            return fail_as(err, ERROR_INVALID, "--%s %s is missing", option->name, option->value);
    for (; rest.len; index++) {
        slice_split(&rest, ' ', &word);
        const char *operand = args_operand(args, index);

        if (operand ? !operand[0] : !slice_starts_with(word, SLICE("[")))
            return fail_as(err, ERROR_INVALID, "%.*s is %s", SLICE_ARGS(word),
                           operand ? "empty" : "missing");
        if (slice_find(word, SLICE("...")) != SLICE_NOWHERE)
            return true;
    }
    return !args_operand(args, index) ||
           fail_as(err, ERROR_INVALID, "\"%s\" is one argument too many",
                   args_operand(args, index));
}

static bool read_files(struct arguments *args, struct error *err)
{
    for (struct argument *item = args->items; item < args->items + args->count; item++) {
        if (!item->option || !(item->option->flags & OPTION_READ))
            continue;
        item->text = buffer_new(READ_MAX_BYTES);
        if (!saved_text_read(item->value, &item->text, err))
            return false;
        item->value = buffer_text(&item->text);
    }
    return true;
}

bool arguments_parse(const struct command *command, char *const *words, struct arguments *out,
                     struct error *err)
{
    bool only_operands = false;
    size_t count = 0;

    while (words[count])
        count++;
    if (!(out->items = calloc(count + 1, sizeof *out->items)))
        return fail_memory(err);
    for (; *words; words++) {
        const char *word = *words;

        if (only_operands || word[0] != '-' || !word[1])
            out->items[out->count++] = (struct argument){.value = word};
        else if (strcmp(word, "--") == 0)
            only_operands = true;
        else if (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0)
            out->wants_help = true;
        else if (word[1] != '-')
            return fail_as(err, ERROR_INVALID, "there is no option %s", word);
        else if (!take_option(command, &words, out, err))
            return false;
    }
    return out->wants_help || (check_complete(command, out, err) && read_files(out, err));
}
