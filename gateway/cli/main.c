#include "cli/arguments.h"
#include "cli/help.h"
#include "common/base/names.h"

/* The command that `*words` starts with, which moves past its name. */
static const struct command *find_command(char *const **words)
{
    for (const struct command *const *command = commands; *command; command++) {
        struct slice rest = slice_text((*command)->name), first;
        bool has_second = slice_split(&rest, ' ', &first);

        if (slice_is(first, (*words)[0]) && (!has_second || slice_is(rest, (*words)[1]))) {
            *words += has_second ? 2 : 1;
            return *command;
        }
    }
    return NULL;
}

static bool is_help(const char *word)
{
    return names_find(NAMES("--help", "-h", "help"), word) >= 0;
}

static enum exit_code explain_unknown(char *const *words)
{
    struct error err;

    if (help_list(is_help(words[1]) ? stdout : stderr, words[0]))
        return is_help(words[1]) ? EXIT_PASS : EXIT_FAULT;
    error_set(&err, ERROR_INVALID, "there is no command \"%s\". `lazaret --help` lists them",
              words[0]);
    return program_report(&err);
}

static enum exit_code run(const struct command *command, char *const *words)
{
    AUTO(arguments_free) struct arguments args = {0};
    enum exit_code code = EXIT_PASS;
    struct error err;

    if (!arguments_parse(command, words, &args, &err)) {
        program_report(&err);
        fprintf(stderr, "`lazaret %s --help` shows how to use it.\n", command->name);
        return EXIT_FAULT;
    }
    if (args.wants_help) {
        help_command(stdout, command);
        return EXIT_PASS;
    }
    if (command->run(&args, &code, &err) &&
        ((fflush(stdout) == 0 && !ferror(stdout)) || fail_errno(&err, "write the output")))
        return code;
    fflush(stdout);
    return program_report(&err);
}

int main(int argc, char **argv)
{
    char *const *words = argv + 1;

    if (argc < 2 || is_help(words[0])) {
        help_list(argc < 2 ? stderr : stdout, NULL);
        return argc < 2 ? EXIT_FAULT : EXIT_PASS;
    }
    if (strcmp(words[0], "--version") == 0) {
        puts("lazaret " LAZARET_VERSION);
        return EXIT_PASS;
    }
    program_prepare();
    const struct command *command = find_command(&words);

    return (int)(command ? run(command, words) : explain_unknown(words));
}
