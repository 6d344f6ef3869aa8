/* sent.h: remembering which groups each recipient was sent, across tasks, policies and uploads.
 *
 * A record holds keyed digests and no value. It outlives the job's data, and a revoked release,
 * since the recipient's copy does too. A held job counts until it is rejected. */
#pragma once

#include "flow/tasks/task.h"
#include "inspection/inspect.h"
#include "state/node/gateway.h"
#include "state/store/blob.h"

/* What a task's recipients had when it was read. Start from sent_new. */
struct sent {
    struct sent_groups groups;
    struct secret key;
    int64_t record_count;
};

#define AUTO_SENT AUTO(sent_free)
struct sent sent_new(void);
void sent_free(struct sent *sent);

MUST_USE bool sent_read(const struct gateway *gateway, const struct task *task, struct sent *out,
                        struct error *err);

/* In the transaction that holds or releases the job. Unless `*is_current`, another job got in since
 * `before` was read: nothing is recorded, and this one must be compared again. */
MUST_USE bool sent_record(struct db *db, const struct task *task, const char *job,
                          const struct sent *before, const struct blob *groups, bool *is_current,
                          struct error *err);
