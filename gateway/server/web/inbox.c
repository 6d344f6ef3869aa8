/* A reviewer's inbox. It shows what each report is, and nothing of what it says. */
#include "flow/releases/inbox.h"

#include <utf8proc.h>

#include "flow/jobs/status.h"
#include "server/api/paging.h"
#include "server/web/address.h"
#include "server/web/facts.h"
#include "server/web/listing.h"
#include "server/web/pages.h"

#define SEARCHED_MAX_BYTES MIB

/* Without case or accents. The caller frees it. */
static char *folded(struct slice text)
{
    utf8proc_uint8_t *out = NULL;

    utf8proc_map(text.ptr, (utf8proc_ssize_t)text.len, &out,
                 UTF8PROC_COMPOSE | UTF8PROC_COMPAT | UTF8PROC_CASEFOLD | UTF8PROC_STRIPMARK);
    return (char *)out;
}

static void add_members(struct buffer *out, const json_t *list, const char *member)
{
    for (size_t i = 0; i < json_array_size(list); i++)
        buffer_printf(out, "%s\n", json_get_text(json_array_get(list, i), member));
}

/* Whether each of the folded words is somewhere in what facts_add_origin says of a report. */
static bool is_found(const json_t *origin, struct slice words, bool *out, struct error *err)
{
    AUTO_BUFFER struct buffer text = buffer_new(SEARCHED_MAX_BYTES);
    struct slice word;

    for (const char *const *key = NAMES("title", "question", "requester", "policy"); *key; key++)
        buffer_printf(&text, "%.*s\n", SLICE_ARGS(slice_text(json_get_text(origin, *key))));
    add_members(&text, json_object_get(origin, "inputs"), "file");
    add_members(&text, json_object_get(origin, "parameters"), "value");
    AUTO_FREE char *searched = folded(buffer_slice(&text));

    for (*out = true; *out && words.len;) {
        slice_split(&words, ' ', &word);
        *out = !word.len || slice_find(slice_text(searched), word) != SLICE_NOWHERE;
    }
    return buffer_ok(&text, err) && (searched || fail_memory(err));
}

static bool make_entry(void *words, struct db *db, const struct link *link, json_t **out,
                       struct error *err)
{
    AUTO_JSON json_t *entry =
        json_pack("{ss sI sI sb sb}", "link", link->id, "released_at",
                  (json_int_t)link->released_at, "expires_at", (json_int_t)link->expires_at,
                  "is_expired", link->is_expired, "renewable", link->task.policy.release.renewable);
    bool is_wanted;

    if (!facts_add_origin(&link->task, entry, err) ||
        !is_found(json_object_get(entry, "origin"), slice_text(words), &is_wanted, err) ||
        (link->revoked_at && !job_add_status(db, link->job, entry, err)))
        return false;
    *out = is_wanted ? TAKE(entry) : NULL;
    return true;
}

/* What the form asked for, which every link to another page keeps. */
static json_t *search_of(const struct exchange *exchange)
{
    AUTO_JSON json_t *search = json_object();

    for (const char *const *key = NAMES("q", "unread", "from", "to", "from_zone", "to_zone"); *key;
         key++)
        if (page_query(exchange, *key)[0] &&
            json_object_set_new(search, *key, json_string(page_query(exchange, *key))) < 0)
            return NULL;
    return TAKE(search);
}

/* The way on is from where the walk stopped, and the way back from where it began. */
static json_t *pager_of(const struct exchange *exchange, const json_t *search,
                        const struct inbox_walk *walk)
{
    struct cursor end = paging_cursor(&walk->page);
    const char *on = walk->page.has_next ? end.text : "", *back = page_query(exchange, "cursor");
    const char *newer = walk->is_towards_newer ? on : back;
    const char *older = walk->is_towards_newer ? back : on;

    return json_pack("{so* so* so*}", "newest", newer[0] ? address_query(search) : NULL, "newer",
                     newer[0] ? address_with(search, NAMES("cursor", newer, "go", "newer")) : NULL,
                     "older", older[0] ? address_with(search, NAMES("cursor", older)) : NULL);
}

bool web_inbox(struct exchange *exchange, struct error *err)
{
    struct inbox_walk walk = {.is_towards_newer = strcmp(page_query(exchange, "go"), "newer") == 0,
                              .wants_unread = page_query(exchange, "unread")[0] != '\0'};
    struct view view = {"inbox.html", "Reports", "/reports", 0};
    AUTO_FREE char *words = folded(slice_text(page_query(exchange, "q")));
    AUTO_JSON json_t *search = search_of(exchange);
    AUTO_JSON json_t *entries = NULL;
    AUTO_DB struct db *db = NULL;

    if (!words || !search)
        return fail_memory(err);
    if (!listing_days(exchange, &walk.since, &walk.until, err)) {
        view.status = 400;
        return page_respond(
            exchange, &view,
            json_pack("{sO so}", "search", search, "problem", page_sentence(err->text)), err);
    }
    if (!listing_begin(exchange, &walk.page, err) ||
        !db_connect(exchange->gateway->store, &db, err) ||
        !inbox_list(db, &exchange->caller, &walk, make_entry, words, &entries, err))
        return false;
    bool is_cut_short = walk.page.has_next && json_array_size(entries) < (size_t)walk.page.limit;

    return page_respond(exchange, &view,
                        json_pack("{sO sO sb sb so}", "rows", entries, "search", search,
                                  "is_narrowed", json_object_size(search) > 0, "is_cut_short",
                                  is_cut_short, "pager", pager_of(exchange, search, &walk)),
                        err);
}
