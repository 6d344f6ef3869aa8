#include "backends/sandbox/broker/brokerage.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>

#include "backends/sandbox/broker/permit.h"
#include "backends/sandbox/broker/upstream.h"
#include "common/base/io.h"
#include "state/jobs/job.h"

#define OUTLIVES_JOB_MS MINUTE_MS

struct brokerage {
    struct permits permits;
    int listener, control;
    struct call call;
    pthread_t thread;
    bool has_call, has_thread;
};

/* Answers one message from the broker. `*is_last` says that the connection is done with. */
static bool answer_broker(struct brokerage *brokerage, bool *is_last, struct error *err)
{
    AUTO_FRAME struct frame frame = {0};
    enum call_outcome word = CALL_OK;

    if (!frame_receive(brokerage->control, FRAME_NO_DEADLINE, &frame, err))
        return false;
    json_t *call = json_object_get(frame.body, "call");

    if ((*is_last = !call))
        permit_record_outcome(&brokerage->permits,
                              call_outcome_of(json_get_text(frame.body, "outcome")));
    else
        word = permit_call(&brokerage->permits, call);
    AUTO_JSON json_t *answer = json_pack("{ss}", "outcome", call_outcome_names[word]);

    return frame_send(brokerage->control, answer, NULL, 0, FRAME_NO_DEADLINE, err);
}

static bool pass_on_connection(struct brokerage *brokerage, struct error *err)
{
    struct pollfd watches[] = {{brokerage->listener, POLLIN, 0}, {brokerage->control, POLLIN, 0}};
    AUTO_JSON json_t *nothing = json_object();

    if (TEMP_FAILURE_RETRY(poll(watches, COUNT(watches), -1)) < 0 || watches[1].revents)
        return false;
    AUTO_CLOSE int connection = accept4(brokerage->listener, NULL, NULL, SOCK_CLOEXEC);

    if (connection < 0)
        return errno == EAGAIN || errno == ECONNABORTED;
    if (!frame_send(brokerage->control, nothing, &connection, 1, FRAME_NO_DEADLINE, err))
        return false;
    close_fd(&connection);
    for (bool is_last = false; !is_last;)
        if (!answer_broker(brokerage, &is_last, err))
            return false;
    return true;
}

/* If the broker dies first, the job is refused, and is not left waiting. */
static void *attend(void *argument)
{
    struct brokerage *brokerage = argument;
    struct error ignored;

    while (pass_on_connection(brokerage, &ignored))
        continue;
    shutdown(brokerage->listener, SHUT_RDWR);
    for (int waiting; (waiting = accept4(brokerage->listener, NULL, NULL, SOCK_CLOEXEC)) >= 0;)
        close(waiting);
    return NULL;
}

static bool find_job(struct permits *permits, const char *job, struct error *err)
{
    AUTO_JOB struct job found = {0};
    AUTO_DB struct db *db = NULL;

    if (job && (!db_connect(permits->gateway->store, &db, err) ||
                (!job_peek(db, job, &found, err) && err->kind != ERROR_NOT_FOUND)))
        return false;
    permits->job = found.id ? job : NULL;
    return true;
}

static bool start_broker(struct brokerage *brokerage, const struct profile *profile,
                         struct error *err)
{
    static const char *const no_checks[] = {NULL};
    const struct permits *permits = &brokerage->permits;
    AUTO_JSON json_t *upstream = NULL;
    AUTO_CLOSE int body = -1;
    AUTO_CLOSE int far = -1;

    if ((permits->job &&
         !upstream_load(&permits->gateway->config, permits->operations.upstream, &upstream, err)) ||
        !io_memory_file(&body, err) || !frame_channel(&brokerage->control, &far, err))
        return false;
    AUTO_JSON json_t *args = json_pack("{sO sO*}", "broker", profile->broker, "upstream", upstream);
    struct order order = {
        .worker = "broker",
        .operation = "serve",
        .checks = no_checks,
        .args = args,
        .writes = FILES({"control", far}, {"body", body}),
        .time_ms = profile->wall_ms + OUTLIVES_JOB_MS,
    };

    if (!args)
        return fail_memory(err);
    call_start(&permits->gateway->inspector, &order, &brokerage->call);
    brokerage->has_call = true;
    return brokerage->call.started || fail(err, "%s", brokerage->call.problem.text);
}

bool brokerage_open(const struct gateway *gateway, const struct profile *profile, const char *job,
                    int listener, struct brokerage **out, struct error *err)
{
    struct brokerage *brokerage = *out = malloc(sizeof *brokerage);

    if (!brokerage)
        return fail_memory(err);
    *brokerage = (struct brokerage){
        .permits.gateway = gateway, .listener = fcntl(listener, F_DUPFD_CLOEXEC, 0), .control = -1};
    if (brokerage->listener < 0 || fcntl(brokerage->listener, F_SETFL, O_NONBLOCK) < 0)
        return fail_errno(err, "take the broker's socket");
    if (!operations_from_json(profile->broker, &brokerage->permits.operations, err) ||
        !find_job(&brokerage->permits, job, err) || !start_broker(brokerage, profile, err))
        return false;
    brokerage->has_thread = !(errno = pthread_create(&brokerage->thread, NULL, attend, brokerage));
    return brokerage->has_thread || fail_errno(err, "start a thread");
}

void brokerage_close(struct brokerage **address)
{
    AUTO_FREE struct brokerage *brokerage = TAKE(*address);
    struct reply reply = {0};
    struct error killed;

    if (!brokerage)
        return;
    if (brokerage->has_call) {
        call_cancel(&brokerage->call);
        shutdown(brokerage->control, SHUT_RDWR);
    }
    if (brokerage->has_thread)
        pthread_join(brokerage->thread, NULL);
    if (brokerage->has_call && call_finish(&brokerage->call, &reply, &killed))
        reply_free(&reply);
    close_fd(&brokerage->listener);
    close_fd(&brokerage->control);
    operations_free(&brokerage->permits.operations);
}
