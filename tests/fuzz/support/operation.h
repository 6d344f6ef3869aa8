/* operation.h: a worker's operation, run in this process on files in memory. */
#pragma once

#include "common/confine/worker.h"
#include "tests/fuzz/support/fuzz.h"

struct trial {
    struct request request;
    struct reply reply;
    json_t *files;
    struct buffer copies[FRAME_MAX_FDS];
};

#define AUTO_TRIAL AUTO(trial_free)
/* `policy` may be NULL. The limits are low enough for a short input to reach them. */
struct trial trial_new(const struct policy *policy);
void trial_free(struct trial *trial);

/* Hands over a file, or a pack of one entry. */
void trial_add(struct trial *trial, const char *file, struct slice bytes);
void trial_add_pack(struct trial *trial, const char *file, struct slice name, struct slice bytes);

/* The operation must finish, since a fault in a file is a finding, and the gateway must accept its
 * reply. True if nothing was found. */
bool trial_run(struct trial *trial, operation_fn *operation, void *state,
               const char *const *checks);

/* What the operation wrote, borrowed from the trial. A pack must be well formed. */
struct slice trial_file(struct trial *trial, const char *file);
struct slice trial_pack(struct trial *trial, const char *file);

/* The rows must be whole and of the schema's kinds. Gives their number. */
uint64_t trial_count_rows(struct slice bytes, const struct schema *schema);
