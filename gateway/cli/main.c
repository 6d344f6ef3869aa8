#include <signal.h>
#include <sys/resource.h>

#include "cli/arguments.h"
#include "cli/help.h"
#include "common/base/json.h"
#include "common/base/names.h"
#include "common/base/utf8.h"

static enum exit_code exit_code_for(enum error_kind kind)
{
    switch (kind) {
    case ERROR_INVALID:
    case ERROR_BAD_INPUT:
    case ERROR_TOO_LARGE:
        return EXIT_FAULT;
    case ERROR_INTERNAL:
    case ERROR_BUSY:
    case ERROR_UNAVAILABLE:
        return EXIT_UNFINISHED;
    default:
        return EXIT_FAIL;
    }
}

/* An error may quote a path or a server, and neither may steer the terminal. */
static void print_error(const char *text)
{
    AUTO_BUFFER struct buffer line = buffer_new(8 * KIB);

    utf8_add_visible(&line, slice_text(text));
    fprintf(stderr, "lazaret: %s\n", buffer_text(&line));
}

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
    print_error(err.text);
    return EXIT_FAULT;
}

static enum exit_code run(const struct command *command, char *const *words)
{
    AUTO(arguments_free) struct arguments args = {0};
    enum exit_code code = EXIT_PASS;
    struct error err;

    if (!arguments_parse(command, words, &args, &err)) {
        print_error(err.text);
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
    print_error(err.text);
    return exit_code_for(err.kind);
}

/* Every running worker and open connection holds a few descriptors. */
static void allow_many_descriptors(void)
{
    struct rlimit files;

    if (getrlimit(RLIMIT_NOFILE, &files) == 0) {
        files.rlim_cur = files.rlim_max;
        setrlimit(RLIMIT_NOFILE, &files);
    }
}

/* Jansson goes on after some failed allocations, without a member or a character of what it builds
 * or reads. That could be a verdict or a receipt, and a crash loses nothing that was committed. */
static void *allocate_json(size_t size)
{
    void *memory = malloc(size);

    if (!memory) {
        fputs("lazaret: out of memory\n", stderr);
        abort();
    }
    return memory;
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
    signal(SIGPIPE, SIG_IGN);
    json_set_alloc_funcs(allocate_json, free);
    allow_many_descriptors();
    const struct command *command = find_command(&words);

    return (int)(command ? run(command, words) : explain_unknown(words));
}
