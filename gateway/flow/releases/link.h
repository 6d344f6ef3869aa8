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
    int64_t expires_at;
    bool is_expired; /* and nothing else is wrong with it */
    struct task task;
    json_t *row;
};

#define AUTO_LINK AUTO(link_free)
void link_free(struct link *link);

/* Someone else's link, or one whose recipient has lost their permissions, is ERROR_NOT_FOUND. The
 * caller's own expired or revoked link is ERROR_GONE, with `*out` filled. */
MUST_USE bool link_authorize(struct db *db, const struct principal *caller, const char *id,
                             struct link *out, struct error *err);

/* {name, digest, size}, or ERROR_NOT_FOUND. */
MUST_USE bool link_file(struct db *db, const struct link *link, const char *name, json_t **out,
                        struct error *err);

/* The caller's releases that are not revoked, newest first: [{id, link, job, task, classification,
 * created_at, expires_at, renewable, files: [{name, size, digest, downloads_left}]}].
 * `downloads_left` is null where the policy sets no limit. */
MUST_USE bool link_list(struct db *db, const struct principal *caller, struct page *page,
                        json_t **out, struct error *err);
