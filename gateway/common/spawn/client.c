#include "common/spawn/client.h"

#include <pthread.h>
#include <stdio.h>

#include "common/spawn/process.h"

struct launcher {
    pthread_mutex_t lock;
    struct process process;
    char signatures[PATH_MAX + 32]; /* its environment variable, or empty */
};

/* The launcher's environment is also that of every worker. */
static bool start(struct launcher *launcher, struct error *err)
{
    char *const environment[] = {
#ifdef LAZARET_SANITIZED
        (char *)"ASAN_OPTIONS=detect_leaks=0:allocator_may_return_null=1", /* leak checks ptrace */
#endif
        (char *)"TZ=UTC0",
        launcher->signatures[0] ? launcher->signatures : NULL,
        NULL,
    };
    struct path path;

    if (!process_locate("launcher", &path, err) ||
        !process_start(path.text, environment, true, &launcher->process, err))
        return fail_as(err, ERROR_UNAVAILABLE, "%s", err->text);
    return true;
}

bool launcher_start(const char *signatures, struct launcher **out, struct error *err)
{
    AUTO_FREE struct launcher *launcher = malloc(sizeof *launcher);

    if (!launcher)
        return fail_memory(err);
    *launcher = (struct launcher){.lock = PTHREAD_MUTEX_INITIALIZER, .process = {-1, -1}};
    if (signatures && signatures[0])
        snprintf(launcher->signatures, sizeof launcher->signatures, "LAZARET_SIGNATURES=%s",
                 signatures);
    if (!start(launcher, err))
        return false;
    *out = TAKE(launcher);
    return true;
}

void launcher_stop(struct launcher *launcher)
{
    if (launcher)
        process_end(&launcher->process, false);
    free(launcher);
}

bool launcher_spawn(struct launcher *launcher, const struct spawn *spawn, struct error *err)
{
    pthread_mutex_lock(&launcher->lock);
    bool sent = launcher->process.control >= 0 && spawn_send(launcher->process.control, spawn, err);

    if (!sent) { /* it died, and its workers with it */
        process_end(&launcher->process, true);
        sent = start(launcher, err) && spawn_send(launcher->process.control, spawn, err);
    }
    pthread_mutex_unlock(&launcher->lock);
    return sent;
}
