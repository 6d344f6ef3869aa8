/* inbox.h: looking through the releases that one person received.
 *
 * Every link here has been through link_authorize, so one that the person's permissions no longer
 * cover is never seen. */
#pragma once

#include "flow/releases/link.h"
#include "state/jobs/job.h"

enum { INBOX_MAX_SCANNED = 1000, EARLIER_MAX_SCANNED = 200 };

struct inbox_walk {
    /* Its cursor is the gap just below that release. The walk moves it to where it stopped. */
    struct page page;
    bool is_towards_newer;
    int64_t since, until; /* of the release: since <= time < until */
    bool wants_unread;
};

/* Sets `*entry` to what stands for the link in the list, or leaves it NULL to pass it over. The
 * link may be expired or revoked. Its task has the job's plan applied. */
typedef bool inbox_entry_fn(void *context, struct db *db, const struct link *link, json_t **entry,
                            struct error *err);

/* A page of entries, newest first, each with `is_unread` added: the audit log has no viewing or
 * download by this person. After INBOX_MAX_SCANNED links it stops, however few it has found. */
MUST_USE bool inbox_list(struct db *db, const struct principal *caller, struct inbox_walk *walk,
                         inbox_entry_fn *make_entry, void *context, json_t **out,
                         struct error *err);

/* Whether Lazaret rendered a report for the job, and still has its rows. */
bool job_has_report(const struct job *job);

/* A release, with all that its page needs. It starts zeroed. */
struct received {
    struct link link; /* its task has the job's plan applied */
    struct job job;
};

#define AUTO_RECEIVED AUTO(received_free)
void received_free(struct received *received);

/* Fails as link_authorize does, and with ERROR_GONE it is filled all the same. */
MUST_USE bool received_open(struct db *db, const struct principal *caller, const char *link,
                            struct received *out, struct error *err);

/* The last report before `now` that is of its kind, and that the caller can open today. Of one kind
 * are those under one policy, in any version; under a policy that takes plans, they also need the
 * same queries, or the same title and columns. With none, `out->link.id` is NULL. */
MUST_USE bool received_earlier(struct db *db, const struct principal *caller,
                               const struct received *now, struct received *out, struct error *err);
