#include "helpers/launcher/server.h"

#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/pidfd.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "common/base/clock.h"
#include "common/spawn/process.h"
#include "common/wire/spawn.h"

enum { MAX_TEMPLATES = 32, MAX_CHILDREN = 1024 };

#ifdef LAZARET_WORKER_STDERR
#define KEEP_STDERR true
#else
#define KEEP_STDERR false
#endif

/* One template of a worker serves. Another may be loading to take its place, after which it is
 * retired: it only answers the orders that it already has. */
enum duty { DUTY_SERVING, DUTY_LOADING, DUTY_RETIRED };

/* A running template. The slot is free while the name is empty. */
struct parent {
    char name[NAME_MAX_BYTES + 1];
    struct process process;
    struct stat file;
    enum duty duty;
    int64_t deadline; /* while it is loading */
};

struct child {
    struct parent *awaited; /* until it is born */
    int pidfd, status;
    int64_t deadline;
    bool cancelled, timed_out;
    bool finished; /* and waiting to be swept from the list */
};

struct server {
    int control;
    struct parent parents[MAX_TEMPLATES];
    struct child children[MAX_CHILDREN]; /* oldest first, the order in which a template answers */
    size_t child_count;
};

static void report(int status, const struct ending *ending)
{
    struct error ignored; /* the gateway may have stopped listening */

    if (!spawn_send_ending(status, ending, &ignored))
        return;
}

static void finish(struct child *child, const struct ending *ending)
{
    report(child->status, ending);
    close_fd(&child->status);
    close_fd(&child->pidfd);
    child->awaited = NULL;
    child->finished = true;
}

static struct ending not_started(const char *reason)
{
    struct ending ending = {.kind = ENDING_NOT_STARTED};

    snprintf(ending.reason, sizeof ending.reason, "%s", reason);
    return ending;
}

static struct child *first_awaiting(struct server *server, const struct parent *parent)
{
    for (size_t i = 0; i < server->child_count; i++)
        if (server->children[i].awaited == parent)
            return &server->children[i];
    return NULL;
}

static void drop_parent(struct server *server, struct parent *parent, const char *reason)
{
    struct ending ending = not_started(reason);
    struct child *child;

    process_end(&parent->process, true);
    parent->name[0] = '\0';
    parent->duty = DUTY_SERVING;
    while ((child = first_awaiting(server, parent)))
        finish(child, &ending);
}

static struct parent *find_parent(struct server *server, const char *name, enum duty duty)
{
    for (size_t i = 0; i < MAX_TEMPLATES; i++)
        if (strcmp(server->parents[i].name, name) == 0 && server->parents[i].duty == duty)
            return &server->parents[i];
    return NULL;
}

static bool is_same_file(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino &&
           a->st_ctim.tv_sec == b->st_ctim.tv_sec && a->st_ctim.tv_nsec == b->st_ctim.tv_nsec;
}

static bool find_program(const char *name, struct path *path, struct stat *file, struct error *err)
{
    return process_locate(name, path, err) &&
           (stat(path->text, file) == 0 || fail_errno(err, "%s is missing", path->text));
}

static bool start_parent(struct server *server, const char *name, struct parent **out,
                         struct error *err)
{
    struct parent *parent = find_parent(server, "", DUTY_SERVING);
    struct path path;

    if (!parent)
        return fail(err, "there are more than %d kinds of worker", MAX_TEMPLATES);
    if (!find_program(name, &path, &parent->file, err) ||
        !process_start(path.text, environ, KEEP_STDERR, &parent->process, err))
        return false;
    snprintf(parent->name, sizeof parent->name, "%s", name);
    *out = parent;
    return true;
}

static bool get_parent(struct server *server, const char *name, struct parent **out,
                       struct error *err)
{
    struct parent *parent = find_parent(server, name, DUTY_SERVING);
    struct path path;
    struct stat file;

    if (!find_program(name, &path, &file, err))
        return false;
    if (parent && !is_same_file(&parent->file, &file) && !first_awaiting(server, parent))
        drop_parent(server, parent, "it was replaced");
    if (!parent || !parent->name[0])
        return start_parent(server, name, out, err);
    *out = parent;
    return true;
}

static void start_successor(struct server *server, struct parent *outdated, int64_t deadline)
{
    struct parent *successor;
    struct error ignored; /* the next use starts afresh, and meets it again */

    if (outdated->duty != DUTY_SERVING || find_parent(server, outdated->name, DUTY_LOADING))
        return;
    if (!start_parent(server, outdated->name, &successor, &ignored)) {
        outdated->duty = DUTY_RETIRED;
        return;
    }
    successor->duty = DUTY_LOADING;
    successor->deadline =
        spawn_send_preparation(successor->process.control, &ignored) ? deadline : 0;
}

/* The outdated template goes even if its successor failed, so that the fault cannot stay hidden:
 * the next use starts afresh, and reports it. */
static void end_loading(struct server *server, struct parent *successor, bool has_answered)
{
    struct parent *outdated = find_parent(server, successor->name, DUTY_SERVING);
    struct error ignored;
    struct birth birth;
    bool is_ready =
        has_answered && spawn_receive_birth(successor->process.control, false, &birth, &ignored);

    if (outdated)
        outdated->duty = DUTY_RETIRED;
    successor->duty = is_ready ? DUTY_SERVING : DUTY_RETIRED;
}

static bool order_child(struct server *server, const struct spawn *spawn, struct parent **parent,
                        struct error *err)
{
    if (server->child_count == MAX_CHILDREN)
        return fail(err, "%d workers are running already", MAX_CHILDREN);
    if (!get_parent(server, spawn->worker, parent, err))
        return false;
    if (spawn_send((*parent)->process.control, spawn, err))
        return true;
    drop_parent(server, *parent, "it stopped while starting");
    return fail(err, "it stopped while starting");
}

static bool accept_spawn(struct server *server, struct error *err)
{
    AUTO_FRAME struct frame frame = {0};
    struct parent *parent;
    struct error problem;
    struct spawn spawn;

    if (!frame_receive(server->control, FRAME_NO_DEADLINE, &frame, err))
        return false;
    if (spawn_is_preparation(&frame))
        return spawn_send_birth(server->control, &(struct birth){.pidfd = -1}, NULL, err);
    if (!spawn_decode(&frame, &spawn, err))
        return false;
    if (!order_child(server, &spawn, &parent, &problem)) {
        struct ending ending = not_started(problem.text);

        report(spawn.status, &ending);
        return true;
    }
    server->children[server->child_count++] = (struct child){
        .awaited = parent,
        .pidfd = -1,
        .status = take_fd(&frame.fds[SPAWN_STATUS_INDEX]),
        .deadline = clock_monotonic() + (int64_t)spawn.time_ms,
    };
    return true;
}

static void accept_birth(struct server *server, struct parent *parent)
{
    struct child *child = first_awaiting(server, parent);
    struct error problem = {.text = "it stopped"};
    struct birth birth;

    if (!child || !spawn_receive_birth(parent->process.control, true, &birth, &problem)) {
        drop_parent(server, parent, problem.text);
        return;
    }
    child->awaited = NULL;
    child->pidfd = birth.pidfd;
    if (birth.is_outdated)
        start_successor(server, parent, child->deadline);
}

static void attend(struct server *server, struct parent *parent, bool has_answered)
{
    if (parent->duty != DUTY_LOADING && has_answered)
        accept_birth(server, parent);
    else if (parent->duty == DUTY_LOADING && (has_answered || clock_until(parent->deadline) == 0))
        end_loading(server, parent, has_answered);
}

/* A child is process 1 of its namespace, so this returns only when all its descendants are gone. */
static void reap(struct child *child)
{
    struct ending ending = not_started("it could not be reaped");
    struct rusage usage;
    siginfo_t info;

    if (TEMP_FAILURE_RETRY(syscall(SYS_waitid, P_PIDFD, child->pidfd, &info, WEXITED, &usage)) == 0)
        ending = (struct ending){
            .kind = child->timed_out             ? ENDING_TIMED_OUT
                    : info.si_code == CLD_EXITED ? ENDING_EXITED
                                                 : ENDING_KILLED,
            .code = info.si_status,
            .cpu_ms = (uint64_t)((usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) * SECOND_MS +
                                 (usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1000),
        };
    finish(child, &ending);
}

static void supervise(struct server *server, struct child *child, bool exited, bool hung_up)
{
    if (child->finished)
        return;
    if (exited) {
        reap(child);
        return;
    }
    child->cancelled |= hung_up;
    child->timed_out |= clock_until(child->deadline) == 0;
    if (child->awaited && child->timed_out)
        drop_parent(server, child->awaited, "it did not get ready before the deadline");
    else if (!child->awaited && (child->cancelled || child->timed_out))
        pidfd_send_signal(child->pidfd, SIGKILL, NULL, 0);
}

static void sweep(struct server *server)
{
    size_t kept = 0;

    for (size_t i = 0; i < server->child_count; i++)
        if (!server->children[i].finished)
            server->children[kept++] = server->children[i];
    server->child_count = kept;
    for (size_t i = 0; i < MAX_TEMPLATES; i++)
        if (server->parents[i].duty == DUTY_RETIRED && !first_awaiting(server, &server->parents[i]))
            drop_parent(server, &server->parents[i], "it was replaced");
}

/* Contiguous, for poll, which passes over a descriptor of -1. */
struct watches {
    struct pollfd control, parents[MAX_TEMPLATES];
    struct {
        struct pollfd exit, status;
    } children[MAX_CHILDREN];
};

static bool wait_for_event(const struct server *server, struct watches *watches, struct error *err)
{
    int64_t deadline = FRAME_NO_DEADLINE;

    watches->control = (struct pollfd){server->control, POLLIN, 0};
    for (size_t i = 0; i < MAX_TEMPLATES; i++) {
        const struct parent *parent = &server->parents[i];

        watches->parents[i] =
            (struct pollfd){parent->name[0] ? parent->process.control : -1, POLLIN, 0};
        if (parent->duty == DUTY_LOADING && parent->deadline < deadline)
            deadline = parent->deadline;
    }
    for (size_t i = 0; i < server->child_count; i++) {
        const struct child *child = &server->children[i];

        watches->children[i].exit = (struct pollfd){child->pidfd, POLLIN, 0};
        watches->children[i].status =
            (struct pollfd){child->cancelled ? -1 : child->status, POLLIN, 0};
        if (!child->timed_out && child->deadline < deadline)
            deadline = child->deadline;
    }
    nfds_t count = 1 + MAX_TEMPLATES + 2 * server->child_count;

    return poll((struct pollfd *)watches, count, clock_until(deadline)) >= 0 || errno == EINTR ||
           fail_errno(err, "poll");
}

static bool serve_once(struct server *server, struct error *err)
{
    struct watches watches;

    if (!wait_for_event(server, &watches, err))
        return false;
    for (size_t i = 0; i < MAX_TEMPLATES; i++)
        attend(server, &server->parents[i], watches.parents[i].revents);
    for (size_t i = 0; i < server->child_count; i++)
        supervise(server, &server->children[i], watches.children[i].exit.revents,
                  watches.children[i].status.revents);
    sweep(server);
    return !watches.control.revents || accept_spawn(server, err);
}

static void end_everything(struct server *server)
{
    for (size_t i = 0; i < MAX_TEMPLATES; i++)
        if (server->parents[i].name[0])
            pidfd_send_signal(server->parents[i].process.pidfd, SIGKILL, NULL, 0);
    for (size_t i = 0; i < MAX_TEMPLATES; i++)
        if (server->parents[i].name[0])
            drop_parent(server, &server->parents[i], "the gateway stopped");
    for (struct child *child = server->children; child < server->children + server->child_count;
         child++) {
        if (child->finished)
            continue;
        pidfd_send_signal(child->pidfd, SIGKILL, NULL, 0);
        reap(child);
    }
}

bool launcher_serve(int control, struct error *err)
{
    struct server server = {.control = control};

    while (serve_once(&server, err))
        continue;
    end_everything(&server);
    return err->kind == ERROR_GONE;
}
