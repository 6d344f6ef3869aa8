#include "state/node/log.h"

#include "common/base/clock.h"
#include "common/base/io.h"

/* One write, so that lines from several threads do not mix. */
static void emit(const char *level, const char *event, const struct error *cause, json_t *fields)
{
    AUTO_JSON json_t *line = json_pack(
        "{ss ss ss so*}", "at", clock_format(clock_now()).text, "level", level, "event", event,
        "error", cause ? json_visible(slice_text(cause->text), sizeof cause->text) : NULL);
    AUTO_BUFFER struct buffer text = buffer_new(16 * KIB);
    struct error ignored; /* there is nowhere left to report it */

    json_object_update_missing(line, fields);
    json_decref(fields);
    if (!json_write(line, &text, &ignored))
        return;
    buffer_add_byte(&text, '\n');
    if (!io_write(STDERR_FILENO, buffer_slice(&text), &ignored))
        return;
}

void log_info(const char *event, json_t *fields)
{
    emit("info", event, NULL, fields);
}

void log_error(const char *event, const struct error *err, json_t *fields)
{
    emit("error", event, err, fields);
}
