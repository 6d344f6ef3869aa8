/* A worker that misbehaves, to stand in for the scanner in a test's own installation.
 *
 * The file PROGRAM.json beside it says what to do: {action, path, pid, grants}. With any argument,
 * it does that unconfined and exits with 0 if it worked, which is the tests' control. */
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "common/base/io.h"
#include "common/confine/worker.h"
#include "common/wire/spawn.h"

static bool open_path(const json_t *plan)
{
    return open(json_get_text(plan, "path"), O_RDONLY) >= 0;
}

static bool create_path(const json_t *plan)
{
    return open(json_get_text(plan, "path"), O_WRONLY | O_CREAT, 0600) >= 0;
}

static bool make_socket(const json_t *plan)
{
    return socket((int)json_get_int(plan, "family"), SOCK_STREAM, 0) >= 0;
}

static bool run_program(const json_t *plan)
{
    (void)plan;
    return execl("/usr/bin/true", "true", NULL) == 0;
}

static bool fork_child(const json_t *plan)
{
    pid_t pid = fork();

    (void)plan;
    if (pid == 0)
        _exit(0);
    return pid > 0 && waitpid(pid, NULL, 0) == pid;
}

static bool send_signal(const json_t *plan)
{
    return kill((pid_t)json_get_int(plan, "pid"), SIGCONT) == 0;
}

static bool map_code(const json_t *plan)
{
    (void)plan;
    return mmap(NULL, KIB, PROT_READ | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) != MAP_FAILED;
}

static bool take_memory(const json_t *plan)
{
    (void)plan;
    return mmap(NULL, 3 * GIB, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) !=
           MAP_FAILED;
}

static bool do_nothing(const json_t *plan)
{
    return plan != NULL;
}

static bool attempt(const json_t *plan)
{
    static const struct {
        const char *name;
        bool (*run)(const json_t *plan);
    } attempts[] = {
        {"open", open_path},   {"create", create_path}, {"socket", make_socket},
        {"exec", run_program}, {"fork", fork_child},    {"signal", send_signal},
        {"code", map_code},    {"memory", take_memory}, {"nothing", do_nothing},
    };

    for (size_t i = 0; i < COUNT(attempts); i++)
        if (json_text_is(json_object_get(plan, "action"), attempts[i].name))
            return attempts[i].run(plan);
    return false;
}

/* The channel is the first descriptor that takes a message with no address. */
static void send_raw(const json_t *plan)
{
    json_t *body = json_object_get(plan, "reply");
    struct error err;

    for (int fd = SPAWN_CONTROL_FD; fd < 16; fd++)
        if (body ? frame_send(fd, body, NULL, 0, FRAME_NO_DEADLINE, &err)
                 : write(fd, "nonsense", 8) == 8)
            return;
}

static bool scan(void *state, const struct request *request, struct reply *reply, struct error *err)
{
    const json_t *plan = state;
    struct slice action = slice_text(json_get_text(plan, "action"));
    int snapshot;

    if (slice_is(action, "crash"))
        __builtin_trap();
    while (slice_is(action, "exhaust") &&
           mmap(NULL, MIB, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) != MAP_FAILED)
        continue;
    if (slice_is(action, "exhaust") || slice_is(action, "abort"))
        abort();
    while (slice_is(action, "hang"))
        sleep(1);
    if (slice_is(action, "raw"))
        send_raw(plan);
    if (slice_is(action, "raw") || slice_is(action, "silence"))
        _exit((int)json_get_int(plan, "exit"));
    if (!request_file(request, "snapshot", &snapshot, err))
        return false;
    bool worked = slice_is(action, "tamper") ? pwrite(snapshot, "x", 1, 0) == 1 : attempt(plan);

    reply_check(reply, CHECK_MALWARE, worked ? "it worked" : "it was refused");
    return true;
}

static bool read_plan(void **plan, struct error *err)
{
    AUTO_BUFFER struct buffer text = buffer_new(MIB);
    AUTO_FREE char *path = NULL;

    return *plan || (asprintf(&path, "%s.json", program_invocation_name) > 0 &&
                     io_read_path(path, &text, err) &&
                     json_parse(buffer_slice(&text), (json_t **)plan, err));
}

int main(int argc, char **argv)
{
    static const struct operation operations[] = {{"scan", scan}, {0}};
    AUTO_JSON json_t *plan = NULL;
    struct error err;

    (void)argv;
    if (!read_plan((void **)&plan, &err))
        return 2;
    if (argc > 1)
        return attempt(plan) ? 0 : 1;
    struct worker worker = {
        {.grants = (unsigned)json_get_int(plan, "grants")}, read_plan, .operations = operations};

    return worker_main(&worker);
}
