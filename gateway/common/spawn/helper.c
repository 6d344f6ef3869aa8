#include "common/spawn/helper.h"

#include "common/base/clock.h"
#include "common/wire/spawn.h"

#define RESTART_PATIENCE_MS MINUTE_MS

bool helper_new(const char *name, struct helper_setup setup, struct helper **out, struct error *err)
{
    if (!(*out = malloc(sizeof **out)))
        return fail_memory(err);
    **out = (struct helper){name, setup, PTHREAD_MUTEX_INITIALIZER, {-1, -1}};
    return true;
}

void helper_free(struct helper **helper)
{
    if (*helper)
        process_end(&(*helper)->process, false);
    free(TAKE(*helper));
}

/* The launcher's environment is also that of every worker. An empty value is no value. */
static bool start_directly(struct helper *helper, struct error *err)
{
    const struct helper_setup *setup = &helper->setup;
    const char *source = setup->has_no_signatures ? "/dev/null/absent" : setup->signatures;
    struct path signatures = path_format(SIGNATURES_VARIABLE "=%s", source ? source : "");
    struct path keys = path_format(KEYS_VARIABLE "=%s", setup->keys ? setup->keys : "");
    char *const environment[] = {
#ifdef LAZARET_SANITIZED
        (char *)"ASAN_OPTIONS=detect_leaks=0:allocator_may_return_null=1", /* leak checks ptrace */
#endif
        (char *)"TZ=UTC0",
        signatures.text,
        keys.text,
        setup->may_rotate ? (char *)ROTATE_VARIABLE "=1" : NULL,
        NULL,
    };
    struct path path;

    return process_locate(helper->name, &path, err) &&
           process_start(path.text, environment, true, &helper->process, err);
}

static bool start_through(struct helper *restarter, struct helper *helper, struct error *err)
{
    int64_t deadline = clock_monotonic() + RESTART_PATIENCE_MS;
    AUTO_JSON json_t *order = json_pack("{ss sb}", "helper", helper->name, "has_no_signatures",
                                        helper->setup.has_no_signatures);
    AUTO_FRAME struct frame answer = {0};

    pthread_mutex_lock(&restarter->lock);
    bool is_sent = frame_send(restarter->process.control, order, NULL, 0, deadline, err);
    bool is_answered = is_sent && frame_receive(restarter->process.control, deadline, &answer, err);

    /* A late answer would be taken for the next order's. The restarter ends, and the server too. */
    if (is_sent && !is_answered)
        close_fd(&restarter->process.control);
    pthread_mutex_unlock(&restarter->lock);
    if (!is_answered)
        return fail_within(err, "start the %s", helper->name);
    if (answer.fd_count != 2)
        return fail(err, "%s", json_get_text(answer.body, "problem"));
    helper->process = (struct process){take_fd(&answer.fds[0]), take_fd(&answer.fds[1])};
    return true;
}

bool helper_start(struct helper *helper, struct error *err)
{
    struct helper *restarter = helper->setup.restarter;

    process_end(&helper->process, true);
    return (restarter ? start_through(restarter, helper, err) : start_directly(helper, err)) ||
           fail_as(err, ERROR_UNAVAILABLE, "%s", err->text);
}
