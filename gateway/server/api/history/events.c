/* Searching events, saving what was found, and one job's story. */
#include <inttypes.h>

#include "compliance/history/search.h"
#include "compliance/history/story.h"
#include "server/api/history/feed.h"
#include "server/api/history/routes.h"
#include "state/store/page.h"

static json_t *next_page(const struct exchange *exchange, const struct search *search,
                         uint64_t limit)
{
    AUTO_BUFFER struct buffer url = buffer_new(4 * (size_t)TARGET_MAX_BYTES);

    if (search->is_done)
        return json_null();
    buffer_printf(&url, "%s%s?", exchange->gateway->url, exchange->route->pattern);
    search_write_query(search, &url);
    buffer_printf(&url, "limit=%" PRIu64 "&cursor=%" PRId64, limit, search->before);
    return url.failed ? NULL : json_string(buffer_text(&url));
}

bool events_search(struct exchange *exchange, struct error *err)
{
    const char *wanted = json_get_text(exchange->target.query, "limit");
    AUTO_SEARCH struct search search = {0};
    AUTO_JSON json_t *events = NULL;
    AUTO_DB struct db *db = NULL;
    uint64_t limit = PAGE_DEFAULT;

    if (wanted && !(slice_to_u64(slice_text(wanted), &limit) && limit >= 1 && limit <= PAGE_MAX))
        return fail_as(err, ERROR_INVALID, "\"limit\" must be from 1 to %d", PAGE_MAX);
    return db_connect(exchange->gateway->store, &db, err) &&
           search_open(db, &exchange->caller, exchange->target.query, &search, err) &&
           search_next(db, &search, (int64_t)limit, &events, err) &&
           respond_json(&exchange->response, 200,
                        json_pack("{sO sO so}", "events", events, "notices", search.notices, "next",
                                  next_page(exchange, &search, limit)),
                        err);
}

struct event_feed {
    struct feed feed;
    struct search search;
    bool is_csv, has_begun;
};

static bool add_row(struct buffer *out, const json_t *event, struct error *err)
{
    const json_t *details = json_object_get(event, "details");
    AUTO_BUFFER struct buffer text = buffer_new(out->max);

    buffer_printf(out, "%" PRId64, json_get_int(event, "position"));
    for (const char *const *key = NAMES("at", "type", "actor", "job", "outcome"); *key; key++)
        feed_add_cell(out, slice_text(json_get_text(event, *key)));
    if (!details)
        buffer_add_text(&text, json_get_bool(event, "withheld") ? "withheld" : "erased");
    else if (!json_write(details, &text, err))
        return false;
    feed_add_cell(out, buffer_slice(&text));
    feed_add_cell(out, slice_text(json_get_text(event, "status")));
    buffer_add_text(out, "\r\n");
    return true;
}

static bool fill(struct feed *feed, struct db *db, struct error *err)
{
    struct event_feed *source = (struct event_feed *)feed;
    AUTO_JSON json_t *events = NULL;

    if (!search_next(db, &source->search, PAGE_MAX, &events, err) ||
        !json_format_times(events, err))
        return false;
    feed->is_done = source->search.is_done;
    if (!source->is_csv)
        return feed_add_lines(feed, events, err);
    if (!source->has_begun)
        buffer_add_text(&feed->out,
                        "\xEF\xBB\xBFposition,at,type,actor,job,outcome,details,status\r\n");
    source->has_begun = true;
    for (size_t i = 0; i < json_array_size(events); i++)
        if (!add_row(&feed->out, json_array_get(events, i), err))
            return false;
    return true;
}

static void close_search(struct feed *feed)
{
    search_free(&((struct event_feed *)feed)->search);
}

static bool download(struct exchange *exchange, bool is_csv, struct error *err)
{
    AUTO_SEARCH struct search search = {0};
    AUTO_DB struct db *db = NULL;

    if (!db_connect(exchange->gateway->store, &db, err) ||
        !search_open(db, &exchange->caller, exchange->target.query, &search, err))
        return false;
    struct event_feed *source = malloc(sizeof *source);

    if (!source)
        return fail_memory(err);
    *source = (struct event_feed){{.fill = fill, .close = close_search}, search, is_csv, false};
    search = (struct search){0};
    feed_respond(exchange, &source->feed, is_csv ? "text/csv; charset=utf-8" : "application/jsonl",
                 is_csv ? "events.csv" : "events.jsonl");
    return true;
}

bool events_download_lines(struct exchange *exchange, struct error *err)
{
    return download(exchange, false, err);
}

bool events_download_csv(struct exchange *exchange, struct error *err)
{
    return download(exchange, true, err);
}

bool events_story(struct exchange *exchange, struct error *err)
{
    AUTO_JOB_RECORD struct job_record job_record = {0};
    AUTO_JSON json_t *story = NULL;

    return job_record_open(exchange->gateway->store, &exchange->caller, exchange->params[0],
                           ROLE_AUDITOR | ROLE_OWNER, &job_record, err) &&
           story_tell(exchange->gateway, &exchange->caller, &job_record, &story, err) &&
           respond_json(&exchange->response, 200, TAKE(story), err);
}
