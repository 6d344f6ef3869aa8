#include "helpers/restarter/restart.h"

#include "common/spawn/helper.h"
#include "common/wire/spawn.h"

bool restart_answer(int control, struct error *err)
{
    AUTO_FRAME struct frame order = {0};
    struct error problem = {.text = "there is no such helper"};

    if (!frame_receive(control, FRAME_NO_DEADLINE, &order, err))
        return false;
    struct helper helper = {
        .name = json_get_text(order.body, "helper"),
        .setup = {getenv(SIGNATURES_VARIABLE), getenv(KEYS_VARIABLE),
                  .has_no_signatures = json_get_bool(order.body, "has_no_signatures")},
        .process = {-1, -1},
    };
    bool is_started = helper.name && names_find(NAMES("launcher", "signer"), helper.name) >= 0 &&
                      helper_start(&helper, &problem);
    AUTO_FRAME struct frame answer = {
        json_pack("{so*}", "problem",
                  is_started ? NULL : json_visible(slice_text(problem.text), sizeof problem.text)),
        {helper.process.pidfd, helper.process.control},
        is_started ? 2 : 0,
    };

    return frame_send(control, answer.body, answer.fds, answer.fd_count, FRAME_NO_DEADLINE, err);
}
