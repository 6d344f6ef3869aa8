#include "common/base/program.h"

#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>

#include "common/base/json.h"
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
enum exit_code program_report(const struct error *err)
{
    AUTO_BUFFER struct buffer line = buffer_new(8 * KIB);

    utf8_add_visible(&line, slice_text(err->text));
    fprintf(stderr, "lazaret: %s\n", buffer_text(&line));
    return exit_code_for(err->kind);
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

void program_prepare(void)
{
    signal(SIGPIPE, SIG_IGN);
    json_set_alloc_funcs(allocate_json, free);
    allow_many_descriptors();
}

static sigset_t awaited_signals(void)
{
    sigset_t signals;

    sigemptyset(&signals);
    sigaddset(&signals, SIGTERM);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGCHLD);
    return signals;
}

void program_hold_signals(void)
{
    sigset_t signals = awaited_signals();

    sigprocmask(SIG_BLOCK, &signals, NULL);
}

bool program_await_stop(void)
{
    sigset_t signals = awaited_signals();
    siginfo_t info = {0};

    while (TEMP_FAILURE_RETRY(sigwaitinfo(&signals, &info)) == SIGCHLD)
        if (info.si_code != CLD_STOPPED && info.si_code != CLD_CONTINUED)
            return false;
    return true;
}
