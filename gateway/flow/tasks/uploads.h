/* uploads.h: a task's list of its uploads. This checks nobody's access: flow/inputs/files.h chooses
 * them. */
#pragma once

#include "flow/tasks/task.h"

/* A column that holds SQL's NULL is as good as none. */
static inline json_t *upload_member(const json_t *upload, const char *key)
{
    json_t *value = json_object_get(upload, key);

    return json_is_null(value) ? NULL : value;
}

void uploads_reset(struct task *task);
/* Raises the task's classification to the upload's. */
MUST_USE bool uploads_add(struct task *task, json_t *upload, struct error *err);

/* Fills `task->uploads` from the store. */
MUST_USE bool uploads_load(struct db *db, struct task *task, struct error *err);

/* Under `inputs: any`, has a loaded task's policy declare what was found. */
MUST_USE bool uploads_declare(struct task *task, struct error *err);

/* What a receipt says of an upload: {name, id, digest}, with `settings` if it had any, and with
 * `found`, a digest, if its columns were. */
json_t *uploads_describe(const json_t *upload);
