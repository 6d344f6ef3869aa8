#include "server/api/history/feed.h"

#include <ctype.h>

#include "common/base/utf8.h"

#define BATCH_MAX_BYTES (256 * MIB)

static bool feed_read(void *source, uint64_t position, size_t max, struct slice *out,
                      struct error *err)
{
    struct feed *feed = source;

    (void)position;
    while (feed->sent == feed->out.len && !feed->is_done) {
        AUTO_DB struct db *db = NULL;

        buffer_clear(&feed->out);
        feed->sent = 0;
        if (!db_connect(feed->store, &db, err) || !feed->fill(feed, db, err) ||
            !buffer_ok(&feed->out, err))
            return false;
    }
    *out = slice_head(slice_skip(buffer_slice(&feed->out), feed->sent), max);
    feed->sent += out->len;
    return true;
}

static void feed_close(void *source)
{
    struct feed *feed = source;

    if (feed->close)
        feed->close(feed);
    buffer_free(&feed->out);
    free(feed);
}

void feed_respond(struct exchange *exchange, struct feed *feed, const char *type, const char *name)
{
    struct response *response = &exchange->response;

    feed->store = exchange->gateway->store;
    feed->out = buffer_new(BATCH_MAX_BYTES);
    response->status = 200;
    response->stream = (struct stream){feed, feed_read, feed_close, STREAM_SIZE_UNKNOWN};
    response_header(response, "Content-Type", "%s", type);
    response_header(response, "Content-Disposition", "attachment; filename=\"%s\"", name);
}

static bool starts_harmlessly(struct slice text)
{
    return text.len == 0 || isalnum(text.ptr[0]) || text.ptr[0] == '(' || text.ptr[0] == '{';
}

/* A spreadsheet that splits at semicolons would start a cell at one, quoted or not, so those are
 * written as JSON's escape. */
void feed_add_cell(struct buffer *out, struct slice text)
{
    AUTO_BUFFER struct buffer visible = buffer_new(out->max);

    utf8_add_visible(&visible, text);
    buffer_add_text(out, starts_harmlessly(text) ? ",\"" : ",\"'");
    for (size_t i = 0; i < visible.len; i++) {
        uint8_t byte = visible.ptr[i];

        if (byte == '"' || byte == ';')
            buffer_add_text(out, byte == '"' ? "\"\"" : "\\u003b");
        else
            buffer_add_byte(out, byte);
    }
    buffer_add_byte(out, '"');
    out->failed |= visible.failed;
}

bool feed_add_lines(struct feed *feed, const json_t *items, struct error *err)
{
    for (size_t i = 0; i < json_array_size(items); i++) {
        if (!json_write(json_array_get(items, i), &feed->out, err))
            return false;
        buffer_add_byte(&feed->out, '\n');
    }
    return true;
}
