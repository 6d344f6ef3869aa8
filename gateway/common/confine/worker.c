#include "common/confine/worker.h"

#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include "common/confine/memory.h"
#include "common/wire/spawn.h"

struct parent {
    const struct worker *worker;
    struct lockdown lockdown;
    void *state;
};

static bool run_operation(const struct parent *parent, int channel, int folder, struct reply *reply,
                          struct error *err)
{
    struct request request;

    if (!request_receive(channel, &request, err) || !memory_begin(&request, err))
        return false;
    request.folder = folder;
    for (const struct operation *op = parent->worker->operations; op->name; op++)
        if (strcmp(op->name, request.operation) == 0)
            return memory_end(op->run(parent->state, &request, reply, err), err);
    /* Every worker can at least show that it starts. */
    return strcmp(request.operation, "status") == 0 ||
           fail(err, "it has no operation \"%s\": its version differs from the gateway's",
                request.operation);
}

/* The whole life of a child. */
static int serve_one(const struct parent *parent, const struct spawn *spawn)
{
    struct reply reply = reply_new();
    struct error err;

    close(SPAWN_CONTROL_FD);
    bool done = confine_child(&parent->lockdown, spawn, &err) &&
                run_operation(parent, spawn->channel, spawn->folder, &reply, &err);
    json_t *body = done ? reply_encode(&reply) : reply_encode_error(&err);

    return frame_send(spawn->channel, body, NULL, 0, FRAME_NO_DEADLINE, &err) ? 0 : 1;
}

/* The child is process 1 of a namespace of its own, so whatever it starts dies with it. Its
 * parent is the launcher, which reaps it and holds its deadline. */
static bool fork_child(const struct parent *parent, const struct spawn *spawn, int *pidfd,
                       struct error *err)
{
    unsigned long flags = CLONE_PARENT | CLONE_PIDFD | CLONE_NEWPID | CLONE_NEWNS | SIGCHLD;
    long pid = syscall(SYS_clone, flags, NULL, pidfd, NULL, NULL);

    if (pid == 0)
        _exit(serve_one(parent, spawn));
    return pid > 0 || fail_errno(err, "fork into new namespaces");
}

static bool get_ready(struct parent *parent, struct error *err)
{
    const struct worker *worker = parent->worker;

    return (!worker->prepare || worker->prepare(&parent->state, err)) &&
           confine_template(&worker->confinement, &parent->lockdown, err);
}

static bool obey(struct parent *parent, struct frame *order, int *pidfd, struct error *err)
{
    struct spawn spawn;

    if (spawn_is_preparation(order))
        return get_ready(parent, err);
    if (!spawn_decode(order, &spawn, err))
        return false;
    close_fd(&order->fds[SPAWN_STATUS_INDEX]); /* only the launcher reports how a child ended */
    return get_ready(parent, err) && fork_child(parent, &spawn, pidfd, err);
}

/* False once there is nothing more to do. A template that failed exits, so that the next use
 * starts from a clean one. */
static bool answer_launcher(struct parent *parent, struct error *err)
{
    const struct worker *worker = parent->worker;
    AUTO_FRAME struct frame frame = {0};
    AUTO_CLOSE int pidfd = -1;
    struct error problem;

    if (!frame_receive(SPAWN_CONTROL_FD, FRAME_NO_DEADLINE, &frame, err))
        return false;
    bool done = obey(parent, &frame, &pidfd, &problem);
    struct birth birth = {pidfd, done && worker->is_outdated && worker->is_outdated(parent->state)};

    return spawn_send_birth(SPAWN_CONTROL_FD, &birth, done ? NULL : &problem, err) && done;
}

/* jansson goes on after some failed allocations, with a value that lacks a part. */
static void *allocate_json(size_t size)
{
    void *memory = malloc(size);

    if (!memory)
        _exit(SPAWN_OUT_OF_MEMORY);
    return memory;
}

int worker_main(const struct worker *worker)
{
    struct parent parent = {.worker = worker};
    struct error err;
    struct stat control;

    if (fstat(SPAWN_CONTROL_FD, &control) < 0 || !S_ISSOCK(control.st_mode)) {
        fputs("This program is part of Lazaret, which starts it. Run `lazaret --help`.\n", stderr);
        return 2;
    }
    json_set_alloc_funcs(allocate_json, free);
    while (answer_launcher(&parent, &err))
        continue;
    return 0;
}
