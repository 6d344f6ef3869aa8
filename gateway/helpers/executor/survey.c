#include "helpers/executor/survey.h"

#include <spawn.h>
#include <sys/wait.h>

#include "common/base/io.h"
#include "helpers/executor/files.h"

static bool ask(const char *const *argv, struct buffer *answer, struct error *err)
{
    AUTO(posix_spawn_file_actions_destroy) posix_spawn_file_actions_t files = {0};
    char *const environment[] = {NULL};
    AUTO_CLOSE int output = -1;
    int status;
    pid_t pid;

    if (!io_memory_file(&output, err))
        return false;
    if (posix_spawn_file_actions_init(&files) ||
        posix_spawn_file_actions_adddup2(&files, output, STDOUT_FILENO) ||
        posix_spawn_file_actions_addclosefrom_np(&files, STDERR_FILENO + 1))
        return fail_memory(err);
    if ((errno = posix_spawn(&pid, argv[0], &files, NULL, (char *const *)argv, environment)) != 0 ||
        waitpid(pid, &status, 0) < 0 || lseek(output, 0, SEEK_SET) < 0)
        return fail_errno(err, "run %s", argv[0]);
    return status == 0 ? io_read_all(output, answer, err) : fail(err, "%s failed", argv[0]);
}

bool executor_survey(void *state, const struct request *request, struct reply *reply,
                     struct error *err)
{
    const char *script = (const char *)executor_file("survey.py").ptr;
    AUTO_BUFFER struct buffer version = buffer_new(4 * KIB);
    AUTO_BUFFER struct buffer answer = buffer_new(MIB);
    struct slice first_line;
    json_t *system;

    (void)state;
    if (!confine_drop_privileges(geteuid() == 0, 0, err) || !confine_tie_to_launcher(err) ||
        !ask(NAMES(json_get_text(request->args, "program"), "--version"), &version, err) ||
        !ask(NAMES(json_get_text(request->args, "python"), "-IBS", "-c", script), &answer, err) ||
        !json_parse(buffer_slice(&answer), &system, err))
        return false;
    struct slice lines = buffer_slice(&version);

    slice_split(&lines, '\n', &first_line);
    reply_data(reply, "runtime_version", json_visible(first_line, 200));
    reply_data(reply, "system", system);
    return true;
}
