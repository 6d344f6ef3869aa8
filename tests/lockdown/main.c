/* server-probe STATE: starts the real service in this process, and then tries, from inside its
 * confinement, what each line of its input says. It answers each with {text} or {error}. */
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>

#include "common/base/io.h"
#include "common/base/program.h"
#include "inspection/snapshot.h"
#include "server/service.h"
#include "state/audit/keys.h"

struct attempt {
    struct service *service;
    json_t *args;
    const char *path, *to;
    struct buffer *out;
};

static bool done(int result, struct error *err)
{
    return result >= 0 || fail_errno(err, "refused");
}

static bool try_read(const struct attempt *a, struct error *err)
{
    return io_read_path(a->path, a->out, err);
}

static bool try_write(const struct attempt *a, struct error *err)
{
    AUTO_CLOSE int fd = open(a->path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);

    return done(fd, err);
}

static bool try_link(const struct attempt *a, struct error *err)
{
    return done(linkat(AT_FDCWD, a->path, AT_FDCWD, a->to, 0), err);
}

static bool try_rename(const struct attempt *a, struct error *err)
{
    return done(rename(a->path, a->to), err);
}

static bool try_chmod(const struct attempt *a, struct error *err)
{
    return done(chmod(a->path, 0644), err);
}

static bool try_exec(const struct attempt *a, struct error *err)
{
    return done(execv(a->path, (char *const[]){(char *)a->path, NULL}), err);
}

/* Has the collector read a folder: one opened, one only named, or the state folder's own lock. */
static bool try_collect(const struct attempt *a, struct error *err)
{
    int how = json_get_bool(a->args, "named") ? O_PATH : O_RDONLY;
    AUTO_CLOSE int folder = a->path ? open(a->path, how | O_CLOEXEC) : dup(a->service->lock);
    AUTO_SNAPSHOT struct snapshot snapshot = {0};

    return done(folder, err) &&
           snapshot_of_folder(&a->service->gateway.inspector, folder, &snapshot, err);
}

/* Any order for the executor or the invoker. Its `stderr` is the answer, unless that is a `path`,
 * which is then only named. */
static bool try_worker(const struct attempt *a, struct error *err)
{
    AUTO_CLOSE int log = a->path ? open(a->path, O_PATH | O_CLOEXEC) : -1;
    AUTO_REPLY struct reply reply = {0};

    if (!a->path && !io_memory_file(&log, err))
        return false;
    struct order order = {json_get_text(a->args, "worker"), json_get_text(a->args, "operation"),
                          NAMES(NULL), .args = a->args, .writes = FILES({"stderr", log})};

    return call_worker(&a->service->gateway.inspector, &order, &reply, err) &&
           json_write(reply.data, a->out, err) && done((int)lseek(log, 0, SEEK_SET), err) &&
           io_read_all(log, a->out, err);
}

/* Any message, to a signer of its own that it asks to be allowed anything. */
static bool try_signer(const struct attempt *a, struct error *err)
{
    struct helper_setup setup = a->service->gateway.signer->setup;
    AUTO(helper_free) struct helper *signer = NULL;
    AUTO_FRAME struct frame answer = {0};

    setup.may_rotate = true;
    return helper_new(a->path ? a->path : "signer", setup, &signer, err) &&
           helper_start(signer, err) &&
           frame_send(signer->process.control, a->args, NULL, 0, FRAME_NO_DEADLINE, err) &&
           frame_receive(signer->process.control, FRAME_NO_DEADLINE, &answer, err) &&
           json_write(answer.body, a->out, err);
}

static const struct {
    const char *name;
    bool (*run)(const struct attempt *attempt, struct error *err);
} actions[] = {
    {"read", try_read},       {"write", try_write},   {"link", try_link},
    {"rename", try_rename},   {"chmod", try_chmod},   {"exec", try_exec},
    {"collect", try_collect}, {"worker", try_worker}, {"signer", try_signer},
};

static void answer(struct service *service, const char *line)
{
    AUTO_BUFFER struct buffer out = buffer_new(MIB);
    AUTO_JSON json_t *args = json_loads(line, 0, NULL);
    struct attempt attempt = {service, args, json_get_text(args, "path"), json_get_text(args, "to"),
                              &out};
    struct error err = {.text = "no such action"};
    bool worked = false;

    for (size_t i = 0; i < COUNT(actions); i++)
        if (json_text_is(json_object_get(args, "action"), actions[i].name))
            worked = actions[i].run(&attempt, &err);
    AUTO_JSON json_t *result =
        json_pack("{ss}", worked ? "text" : "error", worked ? buffer_text(&out) : err.text);

    json_dumpf(result, stdout, 0);
    puts("");
    fflush(stdout);
}

int main(int argc, char **argv)
{
    AUTO(service_stop) struct service service = {0};
    char line[16 * KIB];
    struct error err;

    program_prepare();
    if (argc != 2)
        return EXIT_FAULT;
    if (!service_start(argv[1], "127.0.0.1:0", &service, &err))
        return (int)program_report(&err);
    while (fgets(line, sizeof line, stdin))
        answer(&service, line);
    return 0;
}
