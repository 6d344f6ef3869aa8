/* link.h: one recipient's way to one release.
 *
 * Holding a link's id grants nothing. Each use checks again who is asking, their present
 * permissions, the expiry and any revocation. */
#pragma once

#include "flow/tasks/task.h"
#include "state/store/page.h"

/* It starts zeroed. The text borrows from `row`. */
struct link {
    const char *id, *release, *job;
    int64_t released_at, expires_at;
    int64_t revoked_at;  /* or zero */
    bool is_for_readers; /* nobody approved it, since each recipient could read the inputs */
    bool is_expired;     /* and nothing else is wrong with it */
    struct task task;
    json_t *row;
};

#define AUTO_LINK AUTO(link_free)
void link_free(struct link *link);

/* Someone else's link, or one whose recipient has lost their permissions, is ERROR_NOT_FOUND. The
 * caller's own expired or revoked link is ERROR_GONE, with `*out` filled. */
MUST_USE bool link_authorize(struct db *db, const struct principal *caller, const char *id,
                             struct link *out, struct error *err);

/* The id of the caller's link to a release, or an empty one. It still has to be authorized. */
MUST_USE bool link_find(struct store *store, const struct principal *caller, const char *release,
                        struct id *out, struct error *err);

MUST_USE bool link_set_expiry(struct db *db, struct link *link, int64_t expires_at,
                              struct error *err);

/* [{name, size, digest, original, downloads_left}], in the verdict's order. `downloads_left` is
 * null where the policy sets no limit. */
MUST_USE bool link_files(struct db *db, const struct link *link, json_t **out, struct error *err);

/* How many more downloads of a file the policy allows, if it sets a limit at all. */
uint64_t link_downloads_left(const struct link *link, int64_t used);

/* The caller's releases that are not revoked, newest first: [{id, link, job, task, classification,
 * created_at, expires_at, renewable, files}]. */
MUST_USE bool link_list(struct db *db, const struct principal *caller, struct page *page,
                        json_t **out, struct error *err);
