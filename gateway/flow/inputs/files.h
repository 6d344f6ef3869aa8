/* files.h: the uploads behind a task's inputs.
 *
 * An order's `inputs` maps each name to a file, or to a list of them. A file is an upload's id, or
 * {input: ID, settings}. */
#pragma once

#include "flow/tasks/task.h"
#include "state/store/blob.h"

/* Fills `task->uploads` from an order, if `requester` may use each of them now. */
MUST_USE bool files_choose(struct db *db, struct task *task, const struct principal *requester,
                           json_t *given, struct error *err);

/* Opens one of `task->uploads` as a file to stage. */
MUST_USE bool files_open(struct store *store, const json_t *upload, const char *digest,
                         struct exports *exports, struct export_file **out, struct error *err);

/* `exports` has the files of `task->uploads`, as they were staged. */
MUST_USE bool files_insert(struct db *db, const struct task *task, const struct exports *exports,
                           const struct staging *staging, const struct blob *rows,
                           const struct blob *csv, struct error *err);

#define STAGED_SUFFIX ".csv"

/* The tables that a job is given: [{name, input, digest, size}], where `input` is the first upload.
 * It fails if one of the uploads was recalled or disposed of. */
MUST_USE bool files_list_staged(struct db *db, const struct task *task, json_t **out,
                                struct error *err);
