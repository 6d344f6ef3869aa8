#include "helpers/fetcher/complaint.h"

#include <stdio.h>

enum { MESSAGE_MAX_BYTES = 320 };

struct complaint complaint_in(struct slice body)
{
    struct complaint out = {""};
    AUTO_JSON json_t *reply = NULL;
    struct error ignored;

    if (!json_parse(body, &reply, &ignored) || !json_get_text(reply, "message"))
        return out;
    AUTO_JSON json_t *words =
        json_visible(slice_text(json_get_text(reply, "message")), MESSAGE_MAX_BYTES);

    if (words)
        snprintf(out.text, sizeof out.text, ": %s", json_string_value(words));
    return out;
}
