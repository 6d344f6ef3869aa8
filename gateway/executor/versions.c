#include "executor/versions.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>

#include "base/io.h"

static bool ask_version(const char *path, struct buffer *answer, struct error *err)
{
    AUTO(posix_spawn_file_actions_destroy) posix_spawn_file_actions_t files = {0};
    char *const argv[] = {(char *)path, (char *)"--version", NULL}, *const environment[] = {NULL};
    AUTO_CLOSE int output = -1;
    int status;
    pid_t pid;

    if (!io_memory_file(&output, err))
        return false;
    if (posix_spawn_file_actions_init(&files) ||
        posix_spawn_file_actions_adddup2(&files, output, STDOUT_FILENO) ||
        posix_spawn_file_actions_addclosefrom_np(&files, STDERR_FILENO + 1))
        return fail_memory(err);
    if ((errno = posix_spawn(&pid, path, &files, NULL, argv, environment)) != 0 ||
        waitpid(pid, &status, 0) < 0 || lseek(output, 0, SEEK_SET) < 0)
        return fail_errno(err, "run %s", path);
    return status == 0 ? io_read_all(output, answer, err) : fail(err, "%s --version failed", path);
}

static bool refresh(const char *path, const char *package, struct program_version *version,
                    struct error *err)
{
    AUTO_BUFFER struct buffer answer = buffer_new(sizeof version->text - 1);
    struct stat file;

    if (stat(path, &file) < 0)
        return fail(err, "%s is missing. Install the package %s", path, package);
    if (file.st_ino == version->file.st_ino && file.st_ctime == version->file.st_ctime)
        return true;
    if (!ask_version(path, &answer, err))
        return false;
    version->file = file;
    return slice_to_text(slice_trim(buffer_slice(&answer)), version->text, sizeof version->text) ||
           fail(err, "%s --version gave no text", path);
}

bool versions_prepare(void **state, struct error *err)
{
    if (!*state && !(*state = calloc(1, sizeof(struct versions))))
        return fail_memory(err);
    struct versions *versions = *state;

    versions->is_root = geteuid() == 0;
    return refresh(BUBBLEWRAP_PATH, "bubblewrap", &versions->bubblewrap, err) &&
           refresh(PYTHON_PATH, "python3", &versions->python, err);
}
