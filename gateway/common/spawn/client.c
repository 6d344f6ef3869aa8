#include "common/spawn/client.h"

#include <poll.h>

#include "common/base/clock.h"

/* In steps, so that a pause of the whole machine uses up only one. */
enum { PATIENCE_STEPS = 10 };

struct launcher {
    struct helper *helper;
};

bool launcher_start_with(struct helper_setup setup, struct launcher **out, struct error *err)
{
    struct launcher *launcher = calloc(1, sizeof *launcher);

    if (!launcher)
        return fail_memory(err);
    if (helper_new("launcher", setup, &launcher->helper, err) &&
        helper_start(launcher->helper, err)) {
        *out = launcher;
        return true;
    }
    launcher_stop(launcher);
    return false;
}

bool launcher_start(const char *signatures, struct launcher **out, struct error *err)
{
    return launcher_start_with((struct helper_setup){.signatures = signatures}, out, err);
}

bool launcher_start_without_signatures(const struct launcher *model, struct launcher **out,
                                       struct error *err)
{
    struct helper_setup setup = model->helper->setup;

    setup.has_no_signatures = true;
    return launcher_start_with(setup, out, err);
}

void launcher_stop(struct launcher *launcher)
{
    if (launcher)
        helper_free(&launcher->helper);
    free(launcher);
}

static bool answers(int control, struct error *err)
{
    struct birth birth;

    if (control < 0 || !spawn_send_preparation(control, err))
        return false;
    for (int i = 0; i < PATIENCE_STEPS; i++)
        if (poll(&(struct pollfd){control, POLLIN, 0}, 1, SECOND_MS) > 0)
            return spawn_receive_birth(control, false, &birth, err);
    return false;
}

bool launcher_check(struct launcher *launcher, struct error *err)
{
    struct helper *helper = launcher->helper;

    pthread_mutex_lock(&helper->lock);
    bool is_well = answers(helper->process.control, err);

    if (!is_well && helper_start(helper, err))
        error_set(err, ERROR_UNAVAILABLE, "the launcher did not answer, and was replaced");
    pthread_mutex_unlock(&helper->lock);
    return is_well;
}

bool launcher_spawn(struct launcher *launcher, const struct spawn *spawn, struct error *err)
{
    struct helper *helper = launcher->helper;

    pthread_mutex_lock(&helper->lock);
    bool sent = helper->process.control >= 0 && spawn_send(helper->process.control, spawn, err);

    if (!sent) /* it died, and its workers with it */
        sent = helper_start(helper, err) && spawn_send(helper->process.control, spawn, err);
    pthread_mutex_unlock(&helper->lock);
    return sent;
}
