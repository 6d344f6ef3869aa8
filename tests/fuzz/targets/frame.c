/* What a compromised worker can send. The input is a frame's body, and is tried as raw bytes too.
 * An accepted reply names exactly the checks asked for, and survives being sent again. */
#include "common/wire/frame.h"

#include <sys/socket.h>

#include "common/base/io.h"
#include "common/base/names.h"
#include "common/wire/reply.h"
#include "tests/fuzz/support/fuzz.h"

static void check_reply(json_t *body)
{
    const char *const *checks = NAMES(CHECK_TYPE, CHECK_CONTENT);
    AUTO_REPLY struct reply reply = {0};
    AUTO_REPLY struct reply again = {0};
    const json_t *finding;
    struct error err;
    size_t i;

    if (!reply_decode(body, checks, &reply, &err))
        return;
    HOLDS(json_object_size(reply.checks) == 2 && json_get_text(reply.checks, CHECK_TYPE) &&
          json_get_text(reply.checks, CHECK_CONTENT));
    json_array_foreach (reply.findings, i, finding) {
        HOLDS(names_find(checks, json_get_text(finding, "rule")) >= 0);
        HOLDS(names_find(action_names, json_get_text(finding, "action")) >= 0);
    }
    AUTO_JSON json_t *sent = reply_encode(&reply);

    SUCCEEDS(reply_decode(sent, checks, &again, &err), err);
    HOLDS(json_equal(reply.findings, again.findings));
}

static void receive(struct slice head, struct slice rest)
{
    AUTO_FRAME struct frame frame = {0};
    AUTO_CLOSE int near = -1;
    AUTO_CLOSE int far = -1;
    struct error err;

    SUCCEEDS(frame_channel(&near, &far, &err) && io_write(far, head, &err) &&
                 io_write(far, rest, &err),
             err);
    shutdown(far, SHUT_WR);
    if (frame_receive(near, FRAME_NO_DEADLINE, &frame, &err))
        check_reply(frame.body);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct slice input = slice_head(slice_of(data, size), 64 * KIB); /* what a socket holds */
    uint32_t len = (uint32_t)input.len;

    receive(slice_of(&len, sizeof len), input);
    receive(SLICE(""), input);
    return 0;
}
