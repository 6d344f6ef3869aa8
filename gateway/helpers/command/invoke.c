#include "helpers/command/invoke.h"

#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/wait.h>
#include <sysexits.h>

#include "common/base/io.h"
#include "common/wire/fetch.h"

#define SECRETS_FOLDER "/tmp/secrets"

/* The texts of a JSON array, ending with NULL. The caller frees the list alone. */
static const char **texts_of(const json_t *array)
{
    const char **texts = calloc(json_array_size(array) + 1, sizeof *texts);

    for (size_t i = 0; texts && i < json_array_size(array); i++)
        texts[i] = json_string_value(json_array_get(array, i));
    return texts;
}

static bool set_variable(const char *name, const char *value, struct error *err)
{
    return setenv(name, value, 1) == 0 || fail_errno(err, "set %s", name);
}

static bool set_variables(json_t *variables, struct error *err)
{
    const char *name;
    json_t *value;

    json_object_foreach (variables, name, value)
        if (!set_variable(name, json_string_value(value), err))
            return false;
    return true;
}

/* The gateway trimmed the text, and OpenSSH refuses a key that lacks its last line break. */
static bool write_secret(const char *name, const char *text, struct error *err)
{
    char path[sizeof SECRETS_FOLDER + 128];

    snprintf(path, sizeof path, SECRETS_FOLDER "/%s", name);
    AUTO_CLOSE int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);

    if (fd < 0)
        return fail_errno(err, "write %s", path);
    return io_write(fd, slice_text(text), err) && io_write(fd, SLICE("\n"), err) &&
           set_variable(name, path, err);
}

static bool furnish(const json_t *args, struct error *err)
{
    const char *name;
    json_t *text;

    clearenv();
    if (!set_variable("PATH", "/usr/local/bin:/usr/bin:/bin", err) ||
        !set_variable("HOME", "/tmp", err) || !set_variable("LANG", "C.UTF-8", err) ||
        !set_variable("LAZARET_TASK", json_get_text(args, "task"), err) ||
        !set_variables(json_object_get(args, "environment"), err) ||
        !set_variables(json_object_get(args, "secrets"), err) ||
        !io_make_folder(SECRETS_FOLDER, err))
        return false;
    json_object_foreach (json_object_get(args, "secretFiles"), name, text)
        if (!write_secret(name, json_string_value(text), err))
            return false;
    return true;
}

static int redirect(posix_spawn_file_actions_t *files, int from, int to)
{
    return from >= 0 ? posix_spawn_file_actions_adddup2(files, from, to)
                     : posix_spawn_file_actions_addopen(files, to, "/dev/null", O_RDWR, 0);
}

/* Returns an errno, or zero. */
static int start(const char **argv, int output, int errors, pid_t *pid)
{
    AUTO(posix_spawn_file_actions_destroy) posix_spawn_file_actions_t files = {0};

    if (posix_spawn_file_actions_init(&files) || redirect(&files, -1, STDIN_FILENO) ||
        redirect(&files, output, STDOUT_FILENO) || redirect(&files, errors, STDERR_FILENO) ||
        posix_spawn_file_actions_addclosefrom_np(&files, STDERR_FILENO + 1))
        return ENOMEM;
    return posix_spawn(pid, argv[0], &files, NULL, (char *const *)argv, environ);
}

static bool drain(int from, struct spool *spool, struct error *err)
{
    uint8_t block[256 * KIB];

    for (size_t got = 1; got;)
        if (!io_read(from, block, sizeof block, &got, err) ||
            !spool_add(spool, slice_of(block, got), err))
            return false;
    return true;
}

static bool await_exit(pid_t pid, struct reply *reply, struct error *err)
{
    int status;

    if (TEMP_FAILURE_RETRY(waitpid(pid, &status, 0)) < 0)
        return fail_errno(err, "wait for the command");
    if (!WIFEXITED(status))
        return fail(err, "the command was killed by signal %d", WTERMSIG(status));
    if (WEXITSTATUS(status) == EX_NOINPUT)
        return fetch_refuse(reply, CODE_NO_REFERENCE, "the command knows no such reference");
    return WEXITSTATUS(status) == 0 || fail(err, "the command exited with %d", WEXITSTATUS(status));
}

static bool run(const struct request *request, const char **argv, struct reply *reply,
                struct error *err)
{
    bool has_output = request_has_file(request, "spool");
    int ends[2] = {-1, -1}, errors = -1;
    struct spool spool = {0};
    pid_t pid = -1;

    if ((request_has_file(request, "stderr") && !request_file(request, "stderr", &errors, err)) ||
        (has_output && !spool_open(request, &spool, err)))
        return false;
    if (has_output && pipe2(ends, O_CLOEXEC) < 0)
        return fail_errno(err, "make a pipe");
    AUTO_CLOSE int output = ends[0];

    fcntl(output, F_SETPIPE_SZ, (int)MIB); /* only for speed */
    errno = start(argv, ends[1], errors, &pid);
    close_fd(&ends[1]);
    if (errno)
        return fetch_refuse(reply, CODE_BACKEND_UNAVAILABLE,
                            "cannot run %s: %m. Any user must be able to run it, and it must be "
                            "under /usr or in the backend's `readable`",
                            argv[0]);
    if (has_output && !drain(output, &spool, err))
        return spool_report_overflow(&spool, reply);
    return await_exit(pid, reply, err);
}

bool invoke(void *state, const struct request *request, struct reply *reply, struct error *err)
{
    AUTO_FREE const char **visible = texts_of(json_object_get(request->args, "visible"));
    AUTO_FREE const char **argv = texts_of(json_object_get(request->args, "argv"));

    (void)state;
    if (!visible || !argv || !argv[0])
        return fail_memory(err);
    return confine_for_program(visible, &request->limits, err) && furnish(request->args, err) &&
           run(request, argv, reply, err);
}
