#include "cli/help.h"

static bool is_in_family(const struct command *command, const char *family)
{
    struct slice rest = slice_text(command->name), first;

    slice_split(&rest, ' ', &first);
    return !family || slice_is(first, family);
}

size_t help_list(FILE *out, const char *family)
{
    size_t count = 0;

    for (const struct command *const *command = commands; *command; command++) {
        if (!is_in_family(*command, family))
            continue;
        if (count++ == 0)
            fputs("Usage: lazaret COMMAND [OPTIONS]\n\n", out);
        fprintf(out, "  %-20s %s\n", (*command)->name, (*command)->summary);
    }
    if (count)
        fputs("\n`lazaret COMMAND --help` gives a command's options and an example.\n", out);
    return count;
}

struct option_usage {
    char text[96];
};

static struct option_usage option_usage(const struct option_spec *option)
{
    struct option_usage usage;

    snprintf(usage.text, sizeof usage.text, "--%s%s%s", option->name, option->value ? " " : "",
             option->value ? option->value : "");
    return usage;
}

void help_command(FILE *out, const struct command *command)
{
    const struct option_spec *option;

    fprintf(out, "Usage: lazaret %s", command->name);
    for (option = command->options; option && option->name; option++)
        if (option->flags & OPTION_REQUIRED)
            fprintf(out, " %s", option_usage(option).text);
    fprintf(out, "%s%s%s\n\n%s\n\n", command->options ? " [OPTIONS]" : "",
            command->operands[0] ? " " : "", command->operands, command->summary);
    for (option = command->options; option && option->name; option++)
        fprintf(out, "  %-24s %s%s\n", option_usage(option).text, option->help,
                option->flags & OPTION_REPEATS ? " (repeatable)" : "");
    fprintf(out, "%sExample:\n  %s\n", command->options ? "\n" : "", command->example);
}
