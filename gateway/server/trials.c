#include "server/trials.h"

#include <poll.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/socket.h>

#include "backends/sandbox/qualify/trial.h"
#include "state/node/log.h"

struct trials {
    const struct gateway *gateway;
    int listener, stop;
    pthread_t thread;
    bool is_running;
};

/* The trial ends when its caller hangs up, or the service stops. */
static bool answer(const struct trials *trials, int caller, struct error *err)
{
    AUTO_CLOSE int either = epoll_create1(EPOLL_CLOEXEC);
    struct epoll_event readable = {.events = EPOLLIN};

    if (either < 0 || epoll_ctl(either, EPOLL_CTL_ADD, caller, &readable) < 0 ||
        epoll_ctl(either, EPOLL_CTL_ADD, trials->stop, &readable) < 0)
        return fail_errno(err, "watch a caller");
    return trial_answer(trials->gateway, caller, either, err);
}

static void *serve(void *argument)
{
    const struct trials *trials = argument;
    struct pollfd watches[] = {{trials->stop, POLLIN, 0}, {trials->listener, POLLIN, 0}};

    while (TEMP_FAILURE_RETRY(poll(watches, COUNT(watches), -1)) > 0 && !watches[0].revents) {
        AUTO_CLOSE int caller = accept4(trials->listener, NULL, NULL, SOCK_CLOEXEC | SOCK_NONBLOCK);
        struct error err;

        if (caller < 0)
            poll(watches, 1, SECOND_MS); /* until there are descriptors again */
        else if (!answer(trials, caller, &err) && err.kind != ERROR_GONE &&
                 err.kind != ERROR_FORBIDDEN)
            log_error("trial-failed", &err, NULL);
    }
    return NULL;
}

bool trials_start(const struct gateway *gateway, struct trials **out, struct error *err)
{
    struct trials *trials = *out = malloc(sizeof *trials);

    if (!trials)
        return fail_memory(err);
    *trials = (struct trials){gateway, .listener = -1, .stop = eventfd(0, EFD_CLOEXEC)};
    if (trials->stop < 0)
        return fail_errno(err, "make an eventfd");
    /* Any user can take the socket's name, and that must not keep the service from starting. */
    if (!trial_listen(gateway->config.state, &trials->listener, err)) {
        log_error("trial-failed", err, NULL);
        return true;
    }
    trials->is_running = !(errno = pthread_create(&trials->thread, NULL, serve, trials));
    return trials->is_running || fail_errno(err, "start a thread");
}

void trials_stop(struct trials *trials)
{
    if (!trials)
        return;
    if (trials->is_running && eventfd_write(trials->stop, 1) == 0)
        pthread_join(trials->thread, NULL);
    close_fd(&trials->listener);
    close_fd(&trials->stop);
    free(trials);
}
